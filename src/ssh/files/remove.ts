import { capture } from "../commands/execute";
import { quote } from "../commands/quoting";
import type { Host } from "../host";
import type { BackupOptions } from "./backup";
import type { Claims } from "./claims";
import { type Entry, isDirectory, isLocked, pathsOf, shortDigest, under } from "./entry";
import { erase } from "./erase";
import { inspect } from "./inspect";
import { MARK_PREFIX, markOf } from "./marks";
import { type Holder, isUnrecordedSecret, type Ownership, ownershipOf, queryFor } from "./ownership";
import { storeHint } from "./records";
import { leadsElsewhere, type RemoteState } from "./remote-state";
import { shellOrSftp } from "./sftp";

export interface RemoveOptions extends BackupOptions {
  sudo: boolean;
  /** Without it, the records on the host are neither read nor changed. */
  holder?: Holder;
  claims?: Claims;
  /** Picks the entries to remove. Without it they all go, and the holder's records with them. */
  only?(entry: Entry): boolean;
  /** Picks the files that stay if someone has edited them. Others go after a copy. */
  sparesIfEdited?(entry: Entry): boolean;
}

export interface Removed {
  /** Files that were left because their paths now lead to something that we did not put there. */
  stranded: string[];
  /** Files that were left because they were there before we wrote to them. */
  preexisting: string[];
}

/** Removes the entries that our resources made, unless another still holds them. A directory stays while it is not empty. */
export async function remove(host: Host, entries: readonly Entry[], options: RemoveOptions): Promise<Removed> {
  const { sudo, holder, claims, only = () => true, sparesIfEdited } = options;
  async function attempt(known: readonly Entry[]): Promise<Removed | Entry[]> {
    const relevant = known.filter((entry) => isDirectory(entry) || only(entry));
    const query = queryFor(holder, entries, known);
    const inspection = { sudo, detailed: relevant.some(isLocked), records: query && { ...query, marks: true } };
    const needsDigests = relevant.some(isUnrecordedParent);
    const found = await inspect(
      host,
      relevant,
      inspection,
      (entry) => needsDigests || sparesIfEdited?.(entry) === true,
    );
    const ownership = ownershipOf(holder, entries, found.stored);
    const [all, inspected] = [[...ownership.entries.values()], new Set(pathsOf(known))];
    // A write that state does not know of has left more.
    if (all.some(({ path }) => !inspected.has(path))) return [...new Map([...known, ...all].map(byPath)).values()];
    return removeFound(host, found, ownership, options);
  }
  for (let known = entries, tries = 0; tries < 3; tries++) {
    const work = () => attempt(known);
    const result = await (claims ? claims.exclusively("removal", { host, sudo }, known.filter(only), work) : work());
    if (!Array.isArray(result)) return result;
    known = result;
  }
  throw new Error(`The records on ${host.address} keep changing. Is another run of Terraform at work there?`);
}

/**
 * Drops the holder's records, apart from its current one, and no file. Root and the login each have a store, so this
 * follows a change of `sudo`. If sudo is no longer allowed, the old record does no harm where it is.
 */
export async function dropOldRecords(host: Host, sudo: boolean, holder: Holder): Promise<void> {
  try {
    const { stored } = await inspect(host, [], { sudo, records: queryFor(holder, []) }, () => false);
    const drop = ownershipOf(holder, [], stored).records.flatMap(({ name }) => (name === holder.record ? [] : name));
    if (drop.length > 0) await erase(host, { sudo }, { records: { drop, staleStages: [] } });
  } catch {
    host.options.signal.throwIfAborted();
  }
}

/** Lets a step go ahead only while the holder has the records that were read, and no others. */
export function ownRecordsAre({ id }: Holder, { records }: Ownership) {
  const names = records.map(({ name }) => name);
  return { patterns: [`*.${id}.*`], seen: names, required: names };
}

const byPath = (entry: Entry) => [entry.path, entry] as const;

async function removeFound(
  host: Host,
  found: RemoteState,
  ownership: Ownership,
  options: RemoveOptions,
): Promise<Removed> {
  const { sudo, holder, claims, only, sparesIfEdited } = options;
  const all = [...ownership.entries.values()];
  const picked = only ? all.filter(only) : all;
  const isClaimed = await claims?.byOthers({ host, sudo }, holder?.id, picked);
  const isHandedOver = (entry: Entry) => ownership.heldByOther(entry) !== undefined || isClaimed?.(entry) === true;
  const hasMarks = [...found.stored.keys()].some((name) => name.startsWith(MARK_PREFIX));
  const isMarked = ({ path }: Entry) => hasMarks && found.stored.has(markOf(path));
  const isMade = (entry: Entry) => entry.created === true || isMarked(entry);
  const isForeign = await foreignTest(host, sudo, all, picked, found);

  const ours = picked.filter((entry) => !isHandedOver(entry));
  const files = ours.filter((entry) => !isDirectory(entry));
  const isEdited = (entry: Entry) => !ownership.digestsOf(entry.path).includes(shortDigest(found(entry).digest ?? ""));
  const isSpared = (entry: Entry) => isForeign(entry) || (sparesIfEdited?.(entry) && isEdited(entry));
  const doomed = files.filter((entry) => isMade(entry) && !isSpared(entry) && found(entry).kind !== "missing");
  const names = ownership.records.map(({ name }) => name);
  await erase(host, options, {
    files: doomed.map((entry) => {
      const cannotTell = isUnrecordedSecret(entry) || (entry.kind === "file" && !(entry.mode & 0o400));
      return { path: entry.path, ours: cannotTell ? undefined : ownership.digestsOf(entry.path) };
    }),
    directories: ours.filter((entry) => isDirectory(entry) && !isForeign(entry) && found(entry).kind === "directory"),
    locked: all.flatMap((entry) => {
      const { kind, details } = found(entry);
      const needsChmod = isLocked(entry) && kind === "directory" && !isForeign(entry) && found.worker?.uid !== 0;
      return needsChmod && details ? [{ path: entry.path, mode: details.mode }] : [];
    }),
    handedOver: pathsOf(
      picked.filter((entry) => entry.created && isHandedOver(entry) && !ownership.heldByOther(entry)?.created),
    ),
    unmarked: pathsOf(files.filter(isMarked)),
    near: storeHint(all),
    records: {
      drop: only ? [] : names,
      staleStages: only ? [] : ownership.staleStages,
      expected: holder && { ...ownRecordsAre(holder, ownership), required: only ? names.slice(-1) : names },
    },
  });
  return {
    stranded: pathsOf(files.filter((entry) => isMade(entry) && isForeign(entry))),
    preexisting: pathsOf(files.filter((entry) => !isMade(entry) && found(entry).kind !== "missing")),
  };
}

/** The first release did not record where parents lead. */
const isUnrecordedParent = ({ kind, leadsTo }: Entry) => kind === "parent" && leadsTo === undefined;

/** A test for whether an entry's path now leads to something other than what we put there. */
async function foreignTest(host: Host, sudo: boolean, all: Entry[], picked: Entry[], found: RemoteState) {
  const isDisplaced = under(
    all.filter((entry) =>
      entry.kind === "directory" ? found(entry).kind === "link" : leadsElsewhere(entry, found(entry)),
    ),
  );
  // Behind a link that may have changed, a file is known by its content. A secret is known by its mode and its age.
  const links = all.filter((entry) => isUnrecordedParent(entry) && found(entry).kind === "link");
  const isBehindLink = under(links);
  const secret = picked.find(
    (entry) => isUnrecordedSecret(entry) && isBehindLink(entry) && found(entry).kind === "file",
  );
  const isOurSecret =
    secret && !found(secret).wrongMode && (await isNewerThanLinks(host, sudo, secret.path, pathsOf(links)));
  return (entry: Entry): boolean => {
    const { kind, digest } = found(entry);
    if (isDisplaced(entry)) return true;
    if (isDirectory(entry) || kind === "missing") return false;
    // If a write that replaces a file by a link has failed, the file is still ours.
    if (kind !== entry.kind && !(entry.formerDigest && (kind === "file" || kind === "link"))) return true;
    if (!isBehindLink(entry)) return false;
    return entry === secret ? !isOurSecret : !(entry.digest && digest?.startsWith(entry.digest));
  };
}

/** A link that was changed after we wrote the file is newer than the file. */
function isNewerThanLinks(host: Host, sudo: boolean, path: string, links: string[]): Promise<boolean> {
  return shellOrSftp(
    host,
    { sudo },
    async () => !(await capture(host, [`find ${links.map(quote).join(" ")} -prune -newer ${quote(path)}`], sudo)),
    async (sftp) => {
      const [file, ...others] = await Promise.all([path, ...links].map(sftp.lstat));
      return others.every(({ mtime }) => file !== undefined && mtime <= file.mtime);
    },
  );
}
