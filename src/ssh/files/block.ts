// A marked block in a file that is someone else's. Records and claims know a block as a file of its own, whose path is
// that of the shared file with a suffix. So it passes between resources, and is recovered after a kill, as a file is.
import { posix } from "node:path";
import { sleep } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import type { Host } from "../host";
import { type Block, BlockError, bodyOf, describeBlock, readBlock, withBlock, withoutBlock } from "./block-text";
import type { Claims } from "./claims";
import { resolveDestination } from "./destination";
import { type Entry, keyOf, pathsOf, sha256, shortDigest } from "./entry";
import { erase } from "./erase";
import { type Holder, type Ownership, ownershipOf, queryFor } from "./ownership";
import { NO_RECORD_CHANGE } from "./record-change";
import { planRecords } from "./record-plan";
import { dropOldRecords, ownRecordsAre } from "./remove";
import { readSharedFile, replaceSharedFile, type SharedFile, wasChangedMeanwhile } from "./shared-file";
import type { Synced, Tracking } from "./sync";
import { newStageName, type UploadOptions } from "./upload-plan";

interface BlockOptions extends UploadOptions {
  holder: Holder;
  claims: Claims;
  previous: readonly Entry[];
}

const TRIES = 10;
const RECORD_SOURCE = "block";

/** The shared file, as something that only has to exist, and the block in it. */
const entriesOf = (path: string, name: string, digest?: string): [Entry, Entry] => [
  { path, kind: "parent", mode: 0 },
  { path: `${path}#${keyOf(name)}`, kind: "file", mode: 0o644, digest, created: true },
];

const filesOf = ({ entries }: Ownership) => pathsOf([...entries.values()].filter(({ kind }) => kind === "parent"));

const read = (host: Host, path: string, name: string, { sudo, holder, previous }: Omit<BlockOptions, "claims">) =>
  readSharedFile(host, path, sudo, queryFor(holder, previous, entriesOf(path, name)));

/** Runs `change` on the file as it is now, and again if someone else wrote to the file before `change` could. */
async function edit<T extends object>(
  host: Host,
  kind: "write" | "removal",
  { path, name }: { path: string; name: string },
  options: BlockOptions,
  change: (file: SharedFile) => Promise<T>,
): Promise<T> {
  let realPath = path;
  async function attempt() {
    const file = await read(host, realPath, name, options);
    const isLinked = file.path !== realPath;
    realPath = file.path;
    const isConsistent = (file.bytes !== undefined) === (file.found(file).kind === "file");
    return isLinked || !isConsistent ? undefined : change(file);
  }
  for (let tries = 0; tries < TRIES; tries++) {
    const claimed: Entry[] = [{ path: realPath, kind: "file", mode: 0 }];
    try {
      const result = await options.claims.exclusively(kind, { host, sudo: options.sudo }, claimed, attempt);
      if (result) return result;
    } catch (error) {
      if (!wasChangedMeanwhile(error)) throw error;
      await sleep(Math.random() * 100 * tries, host.options.signal);
    }
  }
  throw new Error(`Something else keeps changing ${realPath}, so it was left as it is. Try again when that has ended.`);
}

/** Whether someone has edited the lines between the markers. */
function holdsTheirLines({ bytes }: SharedFile, name: string, ours: string[]): boolean {
  const body = readBlock(bytes, name);
  return Boolean(body) && !ours.includes(keyOf(body ?? ""));
}

function refuseMissing({ path, found }: SharedFile, mayCreate: boolean): void {
  const directory = posix.dirname(path);
  if (found({ path }).kind === "link") throw new Error(`${path} is a symbolic link to a file that does not exist.`);
  if (!mayCreate) throw new Error(`${path} does not exist. To start it with the block, set create_file = true.`);
  if (found({ path: directory }).kind !== "directory") {
    throw new Error(`The directory ${directory} does not exist. Make it first, as with frostmoln_directory.`);
  }
}

export async function writeBlock(
  host: Host,
  block: Block & { createsFile: boolean },
  options: BlockOptions & Tracking & { keep?: boolean },
): Promise<Synced> {
  const { name } = block;
  const { sudo, previousSudo = sudo, holder, claims, previous, onChange } = options;
  const digest = sha256(bodyOf(block.content));
  const path = await resolveDestination(host, options.destination, sudo);

  const { formerFiles, change, ...written } = await edit(host, "write", { path, name }, options, async (file) => {
    const entries = entriesOf(file.path, name, digest);
    const [, own] = entries;
    claims.refuseDuplicates({ host, sudo }, holder.id, entries, describeBlock(name, file.path));
    if (!file.bytes) refuseMissing(file, block.createsFile);
    const at = { root: keyOf(own.path), source: RECORD_SOURCE };
    const ownership = ownershipOf(holder, previous, file.found.stored, at);
    const bytes = withBlock(file.bytes, block);
    const losesTheirs = holdsTheirLines(file, name, [shortDigest(digest), ...ownership.digestsOf(own.path)]);
    // Until the new lines are in place, a record must also vouch for the old ones.
    const body = readBlock(file.bytes, name);
    if (body !== undefined && !losesTheirs) own.formerDigest = keyOf(body);
    const isInState = previous.some((entry) => entry.path === own.path && entry.digest === shortDigest(digest));
    // A removal runs on_change too, so the service may lack a block that another resource has put back since.
    const changed = !file.bytes?.equals(bytes) || ownership.unfinished || ownership.adopts || !isInState;

    const stage = newStageName();
    const records = planRecords({ root: own.path, items: entries }, { ownership, obsolete: [] }, holder, {
      ...at,
      stage,
    });
    const isRecorded = await replaceSharedFile(host, file, {
      ...options,
      ...{ bytes, losesTheirs, stage, records: records.first },
      onChange() {
        claims.add({ host, sudo }, holder.id, entries);
        if (changed) onChange?.(file.path, [...previous, ...entries]);
      },
    });
    const { name: record, change } = (isRecorded && records.afterUpload()) || {};
    const formerFiles = filesOf(ownership).filter((former) => former !== file.path);
    return { root: file.path, entries, record, changed, formerFiles, change };
  });

  // The destination used to lead to another file, through a link or as another login's home.
  const refusals: string[] = [];
  for (const former of options.keep ? [] : formerFiles) {
    const removal = { ...options, sudo: sudo || previousSudo, validate: undefined, except: written.root };
    await takeOut(host, former, name, removal).catch((error) => {
      if (!(error instanceof BlockError || /denied|not permitted|Read-only/.test(messageOf(error)))) throw error;
      refusals.push(`The block stays in ${former}. ${messageOf(error)}`);
    });
  }
  if (change) await erase(host, { sudo }, { records: change });
  if (previousSudo !== sudo) await dropOldRecords(host, previousSudo, { ...holder, record: written.record });
  return { ...written, losses: [], stranded: [], preexisting: [], refusal: refusals.join("\n") || undefined };
}

/** Takes the block out of one file, unless it has passed to another resource. */
function takeOut(host: Host, path: string, name: string, options: BlockOptions & { except?: string }) {
  const { sudo, holder, claims, previous } = options;
  return edit(host, "removal", { path, name }, options, async (file) => {
    const [, own] = entriesOf(file.path, name);
    const ownership = ownershipOf(holder, previous, file.found.stored);
    const isClaimed = await claims.byOthers({ host, sudo }, holder.id, [own]);
    const isOurs = file.path !== options.except && !ownership.heldByOther(own) && !isClaimed(own);
    if (!file.bytes || !isOurs) return { ownership, changed: false };
    // With a record and no block, an earlier destroy may have failed after it had taken the block out.
    if (readBlock(file.bytes, name) === undefined) return { ownership, changed: ownership.records.length > 0 };
    const ours = [...ownership.entries.keys(), own.path].flatMap(ownership.digestsOf);
    await replaceSharedFile(host, file, {
      ...options,
      bytes: withoutBlock(file.bytes, name),
      losesTheirs: holdsTheirLines(file, name, ours),
      records: { ...NO_RECORD_CHANGE, expected: ownRecordsAre(holder, ownership) },
      stage: newStageName(),
      onChange: undefined,
    });
    return { ownership, changed: true };
  });
}

/** The records go last, so that `afterChange` runs again at the next try if it fails. */
export async function removeBlock(
  host: Host,
  { path, name }: { path: string; name: string },
  options: BlockOptions & { afterChange(): Promise<unknown> },
): Promise<void> {
  const { sudo, holder, claims } = options;
  let { ownership, changed } = await takeOut(host, path, name, options);
  for (const other of filesOf(ownership).filter((other) => other !== path)) {
    changed = (await takeOut(host, other, name, options)).changed || changed;
  }
  if (changed) await options.afterChange();
  const drop = ownership.records.map((record) => record.name);
  const expected = { ...ownRecordsAre(holder, ownership), required: [] };
  const records = { drop, staleStages: ownership.staleStages, expected };
  await claims.exclusively("removal", { host, sudo }, [], () => erase(host, { sudo }, { records }));
}

/** Says in a few words how the host differs from what was written to `path`, if it does. */
export async function findBlockDrift(
  host: Host,
  { destination, path, name }: { destination: string; path: string; name: string },
  options: Omit<BlockOptions, "claims">,
): Promise<string | undefined> {
  const { sudo, holder, previous } = options;
  const [, own] = entriesOf(path, name);
  const spelled = await resolveDestination(host, destination, sudo);
  const file = await readSharedFile(host, spelled, sudo, queryFor(holder, previous));
  const { unfinished, heldByOther } = ownershipOf(holder, previous, file.found.stored);
  if (unfinished) return "the last apply did not finish";
  if (!file.bytes) return "missing";
  if (file.path !== path) return `the destination now leads to ${file.path}`;
  try {
    const body = readBlock(file.bytes, name);
    if (body === undefined) return "the block is missing";
    if (keyOf(body) !== previous.findLast((entry) => entry.path === own.path)?.digest) return "the block was edited";
    return heldByOther(own) && "the block was written by another resource";
  } catch (error) {
    if (error instanceof BlockError) return error.message;
    throw error;
  }
}
