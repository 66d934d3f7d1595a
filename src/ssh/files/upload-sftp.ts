import { posix } from "node:path";
import { groupBy } from "../commands/quoting";
import { type Access, childPath, isDirectory, isLocked } from "./entry";
import { ifRefused, inParallel, type Sftp, SftpError } from "./sftp";
import { type Item, readItem } from "./source";
import { newStageName, type Work } from "./upload-plan";

const WRITES_AT_ONCE = 8;

/** Does what `upload` does through a shell. Whether a rename can work shows only when it is tried. */
export async function uploadThroughSftp(sftp: Sftp, work: Work, access: Access, onSent: () => void): Promise<void> {
  const stage = newStageName();
  const stageOf = ({ path }: Item) => childPath(posix.dirname(path), stage);
  const stagedPath = (item: Item) => childPath(stageOf(item), posix.basename(item.path));
  const stages = new Set<string>();
  const staged = new Set<Item>();
  const inPlace = new Set(work.send.filter((item) => work.old.get(item)?.inPlace));
  const made: Item[] = [];
  /** For a `catch`: an existing file can still be written in place. */
  const orInPlace = (items: Item[]) => (error: unknown) => {
    if (!(error instanceof SftpError) || !items.every((item) => work.old.get(item)?.isFile)) throw error;
    for (const item of items) inPlace.add(item);
  };
  const chown = async (path: string, kept: { uid?: number; gid?: number } = {}) => {
    const [uid, gid] = [access.owner ?? kept.uid, access.group ?? kept.gid];
    if (uid === undefined && gid === undefined) return;
    const now = await sftp.stat(path);
    const wanted = { uid: Number(uid ?? now.uid), gid: Number(gid ?? now.gid) };
    if (wanted.uid !== now.uid || wanted.gid !== now.gid) await sftp.set(path, wanted);
  };
  const adjust = async (item: Item) => {
    await chown(item.path);
    await sftp.set(item.path, { mode: isDirectory(item) ? item.mode | 0o700 : item.mode });
  };

  try {
    for (const { path, mode } of work.locked) await sftp.set(path, { mode: mode | 0o700 });
    for (const item of work.make) {
      await sftp.mkdir(item.path, item.kind === "parent" ? 0o777 : 0o700).catch(async (error) => {
        // Another resource may have made it in the meantime.
        if (!(await sftp.stat(item.path).catch(ifRefused))?.isDirectory()) throw error;
      });
      made.push(item);
      if (item.kind === "directory") await adjust(item);
    }
    await inParallel(
      work.chown.filter(({ kind }) => kind === "file"),
      ({ path, mode }) => sftp.set(path, { mode: mode & 0o700 }),
    );
    await inParallel(
      [...work.chown, ...work.chmod].filter(({ kind }) => kind !== "link"),
      adjust,
    );

    const renamed = () => work.send.filter((item) => !inPlace.has(item));
    await inParallel(groupBy(renamed(), stageOf), ([path, items]) =>
      sftp.mkdir(path, 0o700).then(() => stages.add(path), orInPlace(items)),
    );
    await inParallel(renamed(), async (item) => {
      const path = stagedPath(item);
      staged.add(item);
      if (item.target !== undefined) return sftp.symlink(item.target, path);
      await write(sftp, item, path, "wx");
      await chown(path, work.old.get(item)).catch(orInPlace([item]));
      await sftp.set(path, { mode: item.mode });
    });
    onSent();
    await inParallel(renamed(), (item) =>
      sftp.replace(stagedPath(item), item.path).then(() => staged.delete(item), orInPlace([item])),
    );
    await inParallel(inPlace, async (item) => {
      const old = work.old.get(item)?.found;
      const mode = old?.details?.mode;
      const unlock = mode !== undefined && (mode !== item.mode || !(mode & 0o200));
      if (unlock) await sftp.set(item.path, { mode: 0o600 });
      if (mode !== undefined) await chown(item.path);
      await write(sftp, item, item.path, "w");
      if (unlock || mode === undefined || item.mode > 0o777) await adjust(item);
    });
    made.length = 0;
  } catch (error) {
    throw error instanceof SftpError ? new SftpError(error.path.replace(`/${stage}`, ""), error.reason) : error;
  } finally {
    const ignore = () => {};
    await inParallel(staged, (item) => sftp.unlink(stagedPath(item)).catch(ignore));
    await inParallel(stages, (path) => sftp.rmdir(path).catch(ignore));
    for (const { path } of made.reverse()) await sftp.rmdir(path).catch(ignore);
    for (const { path, mode } of [...work.locked, ...work.make.filter(isLocked)].reverse()) {
      await sftp.set(path, { mode }).catch(ignore);
    }
  }
}

async function write(sftp: Sftp, item: Item, path: string, flags: "w" | "wx"): Promise<void> {
  const file = await sftp.open(path, flags);
  let end = 0;
  try {
    await inParallel(
      readItem(item),
      (chunk) => {
        end += chunk.length;
        return file.write(chunk, end - chunk.length);
      },
      WRITES_AT_ONCE,
    );
  } finally {
    await file.close();
  }
}
