import { groupBy } from "../../runtime/group-by";
import { ExitError } from "../errors";
import type { Host } from "../host";
import type { Claims } from "./claims";
import { type Comparison, compare } from "./compare";
import { existingParent, obeyDefaultAcls } from "./default-acl";
import { type Placed, place } from "./destination";
import { childPath, type Entry, isDirectory, pathsOf, shortDigest, withSomeDigest } from "./entry";
import { erase } from "./erase";
import type { Exclusion } from "./exclude";
import { isUnrecordedSecret } from "./ownership";
import { NO_RECORD_CHANGE } from "./record-change";
import { placeOf, planRecords } from "./record-plan";
import { storeHint } from "./records";
import { dropOldRecords, type Removed, remove } from "./remove";
import { hashItems, type Item, loadItems } from "./source";
import { type Survey, type SurveyOptions, survey } from "./survey";
import { upload } from "./upload";
import { changesAnything, newStageName, type Upload, type UploadOptions } from "./upload-plan";

export interface Tracking {
  destination: string;
  /** Whether the previous entries were written through sudo. */
  previousSudo?: boolean;
  claims?: Claims;
  /** Called once the host may have changed, with what state must hold if the sync then fails. */
  onChange?(root: string, entries: Entry[]): void;
}

export interface SyncOptions extends Tracking, SurveyOptions, Comparison, UploadOptions {
  /** What the source leaves out. Such a file that we once sent is the host's from now on, if it was edited there. */
  isExcluded?: Exclusion;
  /** May refuse the place where the source lands, before anything is written. */
  checkRoot?(root: string): Promise<void>;
  /** Whether the caller goes on to change the host. The sync then counts as a change, so that a record tells of it. */
  isFollowedByChange?: boolean;
}

export interface Synced extends Removed {
  /** Where the source landed. */
  root: string;
  /** What state is to hold. */
  entries: Entry[];
  /** The name of the record on the host. */
  record: string | undefined;
  /** Whether the host was changed, by this sync or by an earlier one that state does not know of. */
  changed: boolean;
  /** A sentence for each link, owner or group that a file lost. */
  losses: string[];
  /** Why files that the source no longer has could not be removed. */
  refusal?: string;
}

/** Up to this much is hashed before it is sent. More is hashed on its way, and its record is completed afterwards. */
const HASH_FIRST_BYTES = 16 * 2 ** 20;

/** Makes the machine hold the source. It sends only what differs, and removes what the source no longer has. */
export async function sync(host: Host, options: SyncOptions): Promise<Synced> {
  const { source, previous, sudo, previousSudo = sudo, claims, holder, onBackup, isExcluded } = options;
  const placed = await place(host, source, options.destination, sudo);
  await options.checkRoot?.(placed.root);
  const touched = [...previous, ...placed.items];
  const work = () => write(host, placed, options);
  const { obsolete, recordChange, ...synced } = await (claims?.exclusively("write", { host, sudo }, touched, work) ??
    work());

  if (obsolete.length > 0) {
    const paths = new Set(pathsOf(obsolete));
    const inside = childPath(placed.root, "");
    const removal = {
      holder,
      claims,
      onBackup,
      sudo: sudo || previousSudo,
      only: ({ path }: Entry) => paths.has(path),
      sparesIfEdited: ({ path }: Entry) =>
        path.startsWith(inside) && isExcluded?.(path.slice(inside.length), false) === true,
    };
    try {
      const { stranded, preexisting } = await remove(host, [...synced.entries, ...obsolete], removal);
      Object.assign(synced, { stranded: [...synced.stranded, ...stranded], preexisting });
    } catch (error) {
      // A new login may have no right to the old one's files, and that must not block every later apply.
      if (!(error instanceof ExitError && /denied|not permitted|Read-only/.test(error.message))) throw error;
      synced.refusal = error.message;
    }
  }
  if (recordChange) await erase(host, { sudo }, { records: recordChange, near: storeHint(placed.items) });
  if (holder && previousSudo !== sudo) await dropOldRecords(host, previousSudo, { ...holder, record: synced.record });
  return synced;
}

async function write(host: Host, placed: Placed, options: SyncOptions) {
  const { root, items } = placed;
  const { previous, secret, sudo, holder, claims, onChange } = options;
  claims?.refuseDuplicates({ host, sudo }, holder?.id, items);
  const at = placeOf(root, options.source);
  const surveyed = await survey(host, placed, at, options);
  const { ownership, obsolete, stranded } = surveyed;
  const stored = new Map(previous.map((entry) => [entry.path, entry]));

  // Whether the last write to these files is the one that state knows of.
  const isSettled =
    !ownership.unfinished &&
    !ownership.adopts &&
    !items.some((item) => !isDirectory(item) && ownership.heldByOther(item));
  const secretIsThere = secret?.unchanged === true && isSettled && isUnrecordedSecret(stored.get(root));
  const { work, fresh, losses } = await planWork(host, placed, surveyed, {
    ...options,
    secret: secret && { unchanged: secretIsThere },
  });

  // Bytes that are new to state count as a change even if they were there, since their on_change may not have run.
  const isNewToState = ({ path, kind, digest = "" }: Item) =>
    kind !== "parent" &&
    (!stored.has(path) || (!secret && shortDigest(stored.get(path)?.digest ?? "") !== shortDigest(digest)));
  const changed =
    changesAnything(work) ||
    options.isFollowedByChange === true ||
    ownership.unfinished ||
    items.some(isNewToState) ||
    obsolete.some(({ created }) => created);
  const [onlyRecord, ...more] = ownership.records;
  const isUpToDate =
    !changed && isSettled && obsolete.length + more.length === 0 && onlyRecord && onlyRecord.name === holder?.record;

  const stage = newStageName();
  const records =
    holder && !isUpToDate ? planRecords(placed, surveyed, holder, { ...at, stage, kept: options.keep }) : undefined;
  const parents = items.filter(({ kind }) => kind === "parent");
  const job: Upload = {
    work,
    fresh,
    options,
    parents,
    stage,
    records: records?.first ?? NO_RECORD_CHANGE,
    mayHaveChanged: false,
  };
  const forState = ({ path, kind, mode, digest, created, inherited, leadsTo }: Item): Entry => ({
    path,
    kind,
    mode,
    created,
    inherited,
    leadsTo,
    digest: secret ? undefined : digest,
  });
  try {
    if (records || changesAnything(work)) await upload(host, job);
  } catch (error) {
    if (!job.mayHaveChanged) throw error;
    claims?.add({ host, sudo }, holder?.id, items);
    const added = items.filter((item) => !stored.has(item.path) && (item.created || isDirectory(item)));
    onChange?.(root, [...previous, ...added.map(forState).map(withSomeDigest)]);
    throw error;
  }
  claims?.add({ host, sudo }, holder?.id, items);
  const entries = items.map(forState);
  if (changed) onChange?.(root, [...entries, ...obsolete.flatMap(({ path }) => stored.get(path) ?? [])]);
  const { name, change } = (job.isRecorded && records?.afterUpload()) || {};
  const record = records ? name : holder?.record;
  const synced: Synced = { root, entries, record, changed, losses, stranded, preexisting: [] };
  return { ...synced, obsolete, recordChange: change };
}

async function planWork(host: Host, { root, items }: Placed, { found, ownership }: Survey, options: SyncOptions) {
  const { signal } = host.options;
  const comparable = items.filter((item) => found(item).kind === "file" && found(item).digest);
  await hashItems(comparable, signal);
  const { work, losses } = compare(root, items, found, ownership, options);
  const hasOwnMode = (item: Item) =>
    item.kind === "directory"
      ? options.directoryMode !== "set"
      : item.kind === "file" && !options.modeIsSet && !options.secret;
  const isNew = (item: Item) => found(item).kind === "missing" && item.inherited === undefined;
  const unlimited = [...work.make, ...work.send].filter((item) => hasOwnMode(item) && isNew(item));
  const fresh = groupBy(unlimited, ({ path }) => existingParent(path, found));
  await obeyDefaultAcls(host, options.sudo, fresh, found);
  if (work.send.reduce((sum, { size }) => sum + size, 0) <= HASH_FIRST_BYTES) await loadItems(work.send, signal);
  return { work, fresh, losses };
}
