// Terraform plans every resource in one process, so a plan can tell that two of them would write one file.
import { posix } from "node:path";
import { Failure, UNKNOWN } from "../../framework";
import { describeBlock } from "../../ssh/files/block-text";
import { childPath, type Entry } from "../../ssh/files/entry";
import type { HostPathContext, HostPathDraft } from "./host-path";
import { manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

type Kind = Entry["kind"] | "block";

/** What a resource writes. */
export interface Uses {
  /** What it is called inside the destination, if that is a directory. */
  name?: string;
  /** Relative to where it lands. */
  entries: readonly { path: string; kind: Kind }[];
  /** The name of a block. */
  block?: string;
  /** Whether it may land elsewhere than before, although the destination is the same. */
  hasOtherSource?: boolean;
}

/** The paths that the resources of a run have planned so far, by machine and user. */
const plannedPaths = new WeakMap<RemoteProvider, Map<string, Map<string, Kind>>>();

/** The arguments that say which machine a block leads to. */
const ROUTE = ["port", "bastion_host", "bastion_port", "proxy_host", "proxy_command", "config_file"] as const;

export const sharedDestination = (subject: string, machine: string): Failure =>
  new Failure(
    `Two resources write ${subject} on ${machine}`,
    "Each would undo the other's write at every apply. Give one of them another destination, or remove it from the configuration.",
    "destination",
  );

/** Throws if a resource that was planned earlier in this run writes one of the same paths. */
export function refuseSharedDestination(
  { prior, planned, changed }: HostPathDraft,
  { name, entries, block, hasOtherSource }: Uses,
  { provider, privateState }: HostPathContext,
): void {
  const { ssh, destination, sudo } = planned;
  const defaults = provider.settings.ssh;
  const manifest = privateState.get(manifestSlot);
  // A resource that is planned again looks like a second one. The apply still refuses two that write one file.
  if (provider.servesManyRuns) return;
  // A replacement is planned twice, the second time as a create.
  if (!prior && manifest) return;
  if (!ssh || ssh === UNKNOWN || defaults === UNKNOWN || destination === UNKNOWN || sudo === UNKNOWN) return;
  const { host } = ssh;
  const user = ssh.user ?? defaults?.user ?? "root";
  const route = ROUTE.map((name) => ssh[name] ?? defaults?.[name] ?? (name === "port" ? 22 : null));
  if (host === UNKNOWN || user === UNKNOWN || route.includes(UNKNOWN)) return;

  const start = destination.startsWith("/") ? "/" : `~${user}`;
  const written = posix.join(start, destination.replace(/^~(?=\/|$)/, "."), name || ".");
  const isUnmoved = manifest && !changed("destination") && !changed("ssh") && !hasOtherSource;

  const machines = plannedPaths.get(provider) ?? new Map<string, Map<string, Kind>>();
  plannedPaths.set(provider, machines);
  // Two users may each be in a chroot of their own, where one path names two files.
  const machine = JSON.stringify([host.toLowerCase(), ...route, sudo ? "root" : user]);
  const paths = machines.get(machine) ?? new Map<string, Kind>();
  machines.set(machine, paths);
  for (const root of new Set([written.replace(/(?<=.)\/$/, ""), ...(isUnmoved ? [manifest.root] : [])])) {
    for (const { path: relative, kind } of entries) {
      const path = relative ? childPath(root, relative) : root;
      const other = paths.get(path);
      if (other && !mayShare(kind, other)) throw sharedDestination(path, host);
      paths.set(path, other === "link" ? other : kind);
    }
    if (block === undefined) continue;
    const subject = describeBlock(block, root);
    if (paths.has(subject)) throw sharedDestination(subject, host);
    paths.set(subject, "block");
  }
}

/** Blocks share a file, and may reach it through a link of ours. */
const mayShare = (...kinds: Kind[]) =>
  kinds.includes("block") && kinds.every((kind) => kind === "block" || kind === "link");
