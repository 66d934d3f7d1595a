import { posix } from "node:path";
import { groupBy } from "../../runtime/group-by";
import { guardThroughSftp } from "./backup";
import { obeyDefaultAclsThroughSftp } from "./default-acl";
import { childPath, isDirectory, isLocked } from "./entry";
import { rewriteThroughSftp, writeRange } from "./in-place";
import { releaseThroughSftp } from "./marks";
import { addRecordThroughSftp, dropThroughSftp, sweepThroughSftp } from "./record-change";
import { formatName, storeHint } from "./records";
import { ifRefused, inParallel, isForbidden, NO_SUCH_FILE, type Sftp, SftpError, type SftpRequests } from "./sftp";
import { type Item, readItem } from "./source";
import { openStore } from "./store";
import { abandoned, finalMode, guardOf, type Upload } from "./upload-plan";

/**
 * Does what `uploadThroughShell` does. Nothing on the host cleans up after a broken link, so the record comes first: it
 * tells the next run what to look for. Whether a rename can work shows only when it is tried.
 */
export async function uploadThroughSftp(sftp: Sftp, job: Upload): Promise<void> {
  const { work, options, stage, records } = job;
  const stageOf = ({ path }: Item) => childPath(posix.dirname(path), stage);
  const stagedPath = (item: Item) => childPath(stageOf(item), posix.basename(item.path));
  const stages = new Set<string>();
  const staged = new Set<Item>();
  const inPlace = new Set(work.send.filter((item) => work.old.get(item)?.inPlace));
  const renamed = () => work.send.filter((item) => !inPlace.has(item));
  /** After a refusal, an existing file can still be written in place. */
  function switchToInPlace(items: Item[], error: unknown) {
    const isRefusal = error instanceof SftpError && error.code !== NO_SUCH_FILE;
    if (!isRefusal || !items.every((item) => work.old.get(item)?.isFile)) throw error;
    for (const item of items) inPlace.add(item);
  }
  const store = await openStore(sftp, storeHint(job.parents));
  let progress: "preparing" | "committing" | "done" = "preparing";

  try {
    job.mayHaveChanged = true;
    job.isRecorded = await addRecordThroughSftp(sftp, store, records);
    await sweepThroughSftp(sftp, records);
    if (await obeyDefaultAclsThroughSftp(sftp, job.fresh, stage)) await addRecordThroughSftp(sftp, store, records);
    for (const item of work.locked) await sftp.set(item.path, { mode: finalMode(item, work) | 0o700 });
    for (const item of work.make) await makeDirectory(sftp, item, job);
    await inParallel(groupBy(renamed(), stageOf), async ([path, items]) => {
      stages.add(path);
      await sftp.mkdir(path, 0o700).catch(async (error) => {
        if (!(await isForbidden(sftp, error, posix.dirname(path)))) throw error;
        switchToInPlace(items, error);
      });
    });
    await inParallel(renamed(), async (item) => {
      const path = stagedPath(item);
      staged.add(item);
      if (item.target !== undefined) return sftp.symlink(item.target, path);
      const file = await sftp.open(path, "wx");
      await writeRange(file, readItem(item)).finally(file.close);
      await chown(sftp, path, job, work.old.get(item)).catch((error) => switchToInPlace([item], error));
      await sftp.set(path, { mode: item.mode });
    });

    progress = "committing";
    await inParallel(
      work.chown.filter(({ kind }) => kind === "file"),
      ({ path, mode }) => sftp.set(path, { mode: mode & 0o700 }),
    );
    await inParallel(
      [...work.chown, ...work.chmod].filter(({ kind }) => kind !== "link"),
      (item) => setAccess(sftp, item, job),
    );
    await inParallel(renamed(), async (item) => {
      await guardThroughSftp(sftp, store, guardOf(item, job), options);
      await sftp.replace(stagedPath(item), item.path).then(
        () => staged.delete(item),
        (error) => switchToInPlace([item], error),
      );
    });
    await inParallel(inPlace, async (item) => {
      await guardThroughSftp(sftp, store, { ...guardOf(item, job), followed: true }, options);
      // Once begun, it is finished even after Ctrl-C, since half a file is worse than the new one.
      await writeInPlace(sftp.uninterrupted, item, job);
    });
    progress = "done";
  } catch (error) {
    throw error instanceof SftpError
      ? new SftpError(error.path.replace(`/${stage}`, ""), error.reason, error.code)
      : error;
  } finally {
    await cleanUp(sftp.uninterrupted).catch((error) => {
      // A write whose staging directories may be left does not count as complete, so the next run looks for them.
      if (progress === "done") throw error;
    });
  }

  async function cleanUp(requests: SftpRequests) {
    await inParallel(staged, (item) => requests.unlink(stagedPath(item)).catch(ifRefused));
    await inParallel(stages, (path) => requests.rmdir(path).catch(ifRefused));
    if (progress !== "done") await releaseThroughSftp(requests, store, abandoned(job));
    const relocked = [...work.locked, ...[...work.make, ...work.chown, ...work.chmod].filter(isLocked)];
    for (const item of relocked.sort((a, b) => b.path.length - a.path.length)) {
      await requests.set(item.path, { mode: finalMode(item, work) }).catch(ifRefused);
    }
    if (progress === "done") await dropThroughSftp(requests, store, records.drop);
    if (progress !== "preparing") return;
    await dropThroughSftp(requests, store, records.add ? [formatName(records.add)] : []);
    if (store.path && store.names.length === 0) await requests.rmdir(store.path).catch(ifRefused);
    job.mayHaveChanged = false;
  }
}

async function makeDirectory(sftp: Sftp, item: Item, job: Upload): Promise<void> {
  const mode = item.kind === "parent" ? 0o777 : (item.mode & 0o777) | 0o700;
  await sftp.mkdir(item.path, mode).catch(async (error) => {
    // Another resource may have made it in the meantime.
    if (!(await sftp.stat(item.path).catch(ifRefused))?.isDirectory()) throw error;
  });
  if (item.kind === "parent") return;
  await chown(sftp, item.path, job);
  // A needless chmod would cost the setgid bit, if the directory's group is not one of the login's.
  const wanted = finalMode(item, job.work) | 0o700;
  if (((await sftp.stat(item.path)).mode & 0o7777) !== wanted) await sftp.set(item.path, { mode: wanted });
}

async function chown(sftp: SftpRequests, path: string, { options }: Upload, kept: { uid?: number; gid?: number } = {}) {
  const [uid, gid] = [options.owner ?? kept.uid, options.group ?? kept.gid];
  if (uid === undefined && gid === undefined) return;
  const now = await sftp.stat(path);
  const wanted = { uid: Number(uid ?? now.uid), gid: Number(gid ?? now.gid) };
  if (wanted.uid !== now.uid || wanted.gid !== now.gid) await sftp.set(path, wanted);
}

/** Directories stay writable until the cleanup. */
async function setAccess(sftp: SftpRequests, item: Item, job: Upload): Promise<void> {
  await chown(sftp, item.path, job);
  await sftp.set(item.path, { mode: finalMode(item, job.work) | (isDirectory(item) ? 0o700 : 0) });
}

/** Access is taken away before the new bytes arrive, and given only afterwards. */
async function writeInPlace(sftp: SftpRequests, item: Item, job: Upload): Promise<void> {
  const old = job.work.old.get(item)?.found.details;
  const unlock = old && (old.mode !== item.mode || !(old.mode & 0o200));
  if (unlock) await sftp.set(item.path, { mode: 0o600 });
  if (old) await chown(sftp, item.path, job);
  await rewriteThroughSftp(sftp, item, async () => {
    if (old && (job.options.owner || job.options.group)) await sftp.set(item.path, { uid: old.uid, gid: old.gid });
    if (unlock) await sftp.set(item.path, { mode: old.mode });
  });
  if (unlock || !old || item.mode > 0o777) await setAccess(sftp, item, job);
}
