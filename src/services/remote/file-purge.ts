// Terraform plans a resource again just before it applies it, and hands that plan nothing of the first one. Only what a
// refresh stored reaches both. So the refresh lists the strays, each plan names them, and the apply removes no others.
import { basename, posix } from "node:path";
import * as v from "valibot";
import {
  type ApplyContext,
  type Draft,
  Failure,
  type Input,
  isKnown,
  type ResourceContext,
  type Stored,
  slot,
  UNKNOWN,
} from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ancestors, childPath, keyOf } from "../../ssh/files/entry";
import { exclusionOf } from "../../ssh/files/exclude";
import { namesContents, type Source, scanSource } from "../../ssh/files/source";
import type { Synced } from "../../ssh/files/sync";
import type { Host } from "../../ssh/host";
import type { FileSchema } from "./file-attributes";
import { manifestsBeside } from "./host-path";
import type { WriteOptions } from "./host-path-write";
import { abridge, blockOf, indented } from "./machine";
import { entriesOf, holderOf, type Manifest } from "./manifest";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<FileSchema, RemoteProvider>;

/** The most that one plan names. The next plan goes on with the rest. */
const MAX_NAMED = 10_000;

export const straysSlot = slot(
  "file_strays_v1",
  v.object({ root: v.string(), realRoot: v.string(), paths: v.array(v.string()) }),
);

const refusals = () => import("../../ssh/files/purge-refusal");

export async function refreshStrays(host: Host, prior: Stored<FileSchema>, manifest: Manifest, context: Context) {
  const { source, exclude, sudo } = prior;
  const { root } = manifest;
  const holder = holderOf(manifest).id;
  const { findStrays } = await import("../../ssh/files/strays");
  // A source that another resource has yet to write has no listing, and then what was sent last stands for it.
  const wanted = await scanSource(source ?? "", context.signal, await exclusionOf(exclude)).then(
    ({ items }) => items.map(({ path }) => ({ path: childPath(root, path) })),
    () => entriesOf(manifest),
  );
  const alsoHeld = () =>
    manifestsBeside(prior, context)
      .filter((other) => holderOf(other).id !== holder)
      .map((other) => ({ root: keyOf(other.root), entries: entriesOf(other) }));
  try {
    const strays = await findStrays(host, { root, sudo: sudo === true, holder, wanted, exclude, alsoHeld });
    if (!strays?.paths.length) return;
    context.privateState.set(straysSlot, { root, realRoot: strays.realRoot, paths: strays.paths.slice(0, MAX_NAMED) });
  } catch (error) {
    if (!(error instanceof (await refusals()).PurgeRefusal)) throw error;
    context.warn(`Cannot purge ${root} on ${blockOf(prior.ssh).host}`, error.message);
  }
}

/** Anyone may have named a stray. With a line break in it, one name would read as two other paths. */
const listOf = (paths: string[]) => indented(paths.map((path) => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path)));

/** What a source is called in its destination. */
const nameOf = (source: string) => (namesContents(source) ? "" : basename(source));

/** Plans `purged`. `local` is the source, if it can be read yet. */
export async function planPurge(draft: Draft<FileSchema>, local: Source | undefined, context: Context): Promise<void> {
  const { prior, planned, changed, set } = draft;
  const { purge, source, destination, exclude, sudo, ssh } = planned;
  if (!prior) set({ purged: null });
  if (!purge || source === null) return;
  if (purge === true && local) await refuseAtPlan(local, destination);
  const strays = context.privateState.get(straysSlot);
  if (!prior || !strays) return;
  const warn = (verb: string, paths: string[]) =>
    context.warn(`Files ${verb} be purged from ${strays.root} on ${blockOf(prior.ssh).host}`, listOf(paths));
  const absolute = (paths: string[]) => paths.map((path) => childPath(strays.root, path)).sort();

  if (source === UNKNOWN || !isKnown(exclude) || ![purge, destination, sudo, ssh].every(isKnown)) {
    set({ purged: UNKNOWN });
    return warn("may", absolute(strays.paths));
  }
  const isElsewhere = changed("destination") || changed("ssh") || nameOf(source) !== nameOf(prior.source ?? "");
  if (isElsewhere) return;
  const isExcluded = await exclusionOf(exclude);
  const spared = strays.paths.filter((path) => isExcluded(path.replace(/\/$/, ""), path.endsWith("/")));
  const staying = new Set([
    ...spared,
    ...spared.flatMap((path) => ancestors(`/${path}`).map((above) => `${above.slice(1)}/`)),
  ]);
  const purged = absolute(strays.paths.filter((path) => !staying.has(path)));
  if (purged.length === 0) return;
  set({ purged });
  warn("will", abridge(purged));
}

async function refuseAtPlan({ name, items }: Source, destination: string | typeof UNKNOWN): Promise<void> {
  if (items[0].kind !== "directory") throw needsDirectory();
  const { refuseByName } = await refusals();
  try {
    if (destination !== UNKNOWN) refuseByName(posix.join(destination, name ?? ""));
  } catch (error) {
    throw new Failure("This destination cannot be purged", messageOf(error), "purge");
  }
}

const needsDirectory = () =>
  new Failure("purge needs a directory", "The source is a single file, so there is no tree to purge.", "purge");

/** Gives the options for the sync, and the step that follows it. */
export async function startPurge(
  input: Input<FileSchema>,
  source: Source,
  context: ApplyContext<FileSchema, RemoteProvider>,
) {
  const { planned, privateState, warn } = context;
  const strays = privateState.get(straysSlot);
  privateState.set(straysSlot, undefined);
  if (!input.purge) return undefined;
  if (source.items[0].kind !== "directory") throw needsDirectory();
  const [{ purge }, { refuseOnHost }] = await Promise.all([import("../../ssh/files/purge"), refusals()]);
  // Terraform hands every string back in Unicode's composed form, which a name on the host need not have.
  const inPlan = new Set(isKnown(planned.purged) ? planned.purged : []);
  const paths = strays?.paths.filter((path) => inPlan.has(childPath(strays.root, path).normalize())) ?? [];
  const named = strays && paths.length > 0 ? { ...strays, paths } : undefined;
  return {
    before: (host: Host) => ({
      checkRoot: (root: string) => refuseOnHost(host, root, input.sudo),
      isFollowedByChange: named !== undefined,
    }),
    async after(host: Host, { root, entries, record }: Synced, { holder, claims, onBackup, sudo }: WriteOptions) {
      const options = { root, sudo, holder: holder.id, wanted: entries, exclude: input.exclude };
      const left = await purge(host, { ...options, claims, onBackup, record, named });
      if (left.length === 0) return;
      warn(
        `Files are left to purge from ${root} on ${blockOf(input.ssh).host}`,
        `No plan has named these yet, so they stay until the next apply:\n${listOf(abridge(left.sort()))}\n\n` +
          "To keep one, add it to exclude.",
      );
    },
  };
}
