// The plan and the refresh that files, blocks, directories and links share.
import { type Draft, type Plan, type ResourceContext, type Stored, UNKNOWN } from "../../framework";
import type { Drift } from "../../ssh/files/drift";
import type { Access } from "../../ssh/files/entry";
import type { Host } from "../../ssh/host";
import type { HostPathSchema } from "./host-path-attributes";
import { abridge, blockOf, cannotRefresh, noteStoredKeys, openSession, planMachine } from "./machine";
import { dueSlot, entriesOf, holderOf, inheritedSlot, type Manifest, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

export type HostPathContext = ResourceContext<HostPathSchema, RemoteProvider>;
export type HostPathDraft = Pick<Draft<HostPathSchema>, "prior" | "planned" | "changed" | "set" | "adopt" | "updates">;
type Place = (Plan<HostPathSchema> | Stored<HostPathSchema>) & { source?: unknown; name?: unknown };

// Terraform plans a tainted object's replacement without its private state, and hands that plan's private state to
// the delete. So the manifest goes from the refresh to the plan, which run in one process, by way of this map.
// Where that fails, as under -refresh=false, the record on the host serves instead.
const refreshed = new WeakMap<RemoteProvider, Map<string, { machine: string; manifest: Manifest }>>();

function refreshedIn({ provider }: HostPathContext) {
  const ofRun = refreshed.get(provider) ?? new Map<string, { machine: string; manifest: Manifest }>();
  refreshed.set(provider, ofRun);
  return ofRun;
}
const machineOf = ({ ssh }: Place) => JSON.stringify(ssh && ssh !== UNKNOWN && [ssh.host, ssh.port]);
const placeOf = (place: Place, { typeName }: HostPathContext) => {
  const { ssh, source, name, destination } = place;
  return JSON.stringify([typeName, source, name, destination, machineOf(place), ssh && ssh !== UNKNOWN && ssh.user]);
};

/** The manifests of the resources on the same machine whose refresh has begun in this run. */
export const manifestsBeside = (prior: Stored<HostPathSchema>, context: HostPathContext): Manifest[] =>
  [...refreshedIn(context).values()].flatMap(({ machine, manifest }) => (machine === machineOf(prior) ? manifest : []));

export async function planHostPath(draft: HostPathDraft, context: HostPathContext): Promise<void> {
  await planMachine(draft, context);
  draft.set({ drift: [] });
  if (draft.prior) return;
  context.privateState.set(inheritedSlot, refreshedIn(context).get(placeOf(draft.planned, context))?.manifest);
}

/** Whether an update may write, even if what the resource holds has not changed in the configuration. */
export function mayWriteAnyway({ prior, planned: { ssh }, changed }: HostPathDraft, context: HostPathContext): boolean {
  // Another login has another home, and another key may be that of a rebuilt host.
  const elsewhere =
    ssh === UNKNOWN ||
    ssh?.user !== prior?.ssh?.user ||
    ssh?.host_key !== prior?.ssh?.host_key ||
    (!changed("ssh") && changed("host_key_fingerprint"));
  const due = context.privateState.get(dueSlot) !== undefined;
  return due || elsewhere || changed("drift") || changed("destination") || changed("sudo");
}

export function planRevision(draft: HostPathDraft, isEdited: boolean, context: HostPathContext): void {
  if (draft.prior) draft.set({ revision: isEdited || mayWriteAnyway(draft, context) ? UNKNOWN : draft.prior.revision });
}

/** `check` gives a line for each difference between the host and the manifest. */
export async function refreshHostPath(
  prior: Stored<HostPathSchema>,
  context: HostPathContext,
  check: (host: Host, manifest: Manifest) => Promise<string[]>,
): Promise<Partial<Stored<HostPathSchema>>> {
  const manifest = context.privateState.get(manifestSlot);
  if (manifest) refreshedIn(context).set(placeOf(prior, context), { machine: machineOf(prior), manifest });
  await noteStoredKeys(prior, context);
  if (!manifest) return { drift: ["There is no record of what was written."] };
  try {
    const { host, seen } = await openSession(prior.ssh, prior, "refresh", context);
    return { ...seen, path: manifest.root, drift: abridge(await check(host, manifest)) };
  } catch (error) {
    cannotRefresh(error, `Cannot check ${manifest.root} on ${blockOf(prior.ssh).host}`, prior.ssh, context);
    return {};
  }
}

export async function driftOf(
  host: Host,
  manifest: Manifest,
  access: Access,
  isEdited?: (path: string) => Promise<boolean>,
): Promise<Drift[]> {
  const { findDrift } = await import("../../ssh/files/drift");
  return findDrift(host, entriesOf(manifest), access, holderOf(manifest), isEdited);
}

const DRIFT: Partial<Record<Drift["change"], string>> = {
  missing: "missing",
  taken: "written by another resource",
  unfinished: "the last apply did not finish",
};

export const describeDrift = ({ path, change }: Drift): string => `${path}: ${DRIFT[change] ?? `${change} changed`}`;

export async function deleteHostPath(prior: Stored<HostPathSchema>, context: HostPathContext): Promise<void> {
  if (!prior.keep_on_destroy) await (await import("./host-path-delete")).deleteEntries(prior, context);
}
