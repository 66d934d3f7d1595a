// Terraform plans every resource in one process, so a plan can tell that two of them would write one file.
import { posix } from "node:path";
import { type Draft, Failure, type ResourceContext, UNKNOWN } from "../../framework";
import { childPath, isDirectory } from "../../ssh/files/entry";
import { namesDirectory } from "../../ssh/files/remote-path";
import type { Source } from "../../ssh/files/source";
import type { FileSchema } from "./file-attributes";
import { manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

/** The files that the resources of a run have planned so far, by machine and user. */
const plannedFiles = new WeakMap<RemoteProvider, Map<string, Set<string>>>();

/** The arguments that say which machine a block leads to. */
const ROUTE = ["port", "bastion_host", "bastion_port", "proxy_host", "proxy_command", "config_file"] as const;

export const sharedDestination = (path: string, machine: string): Failure =>
  new Failure(
    `Two resources write ${path} on ${machine}`,
    "Each would undo the other's write at every apply. Give one of them another destination, or remove it from the configuration.",
    "destination",
  );

/** Throws if a resource that was planned earlier in this run writes one of the same files. `local` is its source. */
export function refuseSharedDestination(
  { prior, planned, changed }: Draft<FileSchema>,
  local: Source | undefined,
  { provider, privateState }: ResourceContext<FileSchema, RemoteProvider>,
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

  const isInside = local && (local.items[0].kind === "directory" || namesDirectory(destination));
  const start = destination.startsWith("/") ? "/" : `~${user}`;
  const written = posix.join(start, destination.replace(/^~(?=\/|$)/, "."), (isInside && local.name) || ".");
  const isUnmoved = manifest && !changed("destination") && !changed("source") && !changed("ssh");
  const names = local ? local.items.filter((item) => !isDirectory(item)).map(({ path }) => path) : [""];

  const machines = plannedFiles.get(provider) ?? new Map<string, Set<string>>();
  plannedFiles.set(provider, machines);
  // Two users may each be in a chroot of their own, where one path names two files.
  const machine = JSON.stringify([host.toLowerCase(), ...route, sudo ? "root" : user]);
  const files = machines.get(machine) ?? new Set();
  machines.set(machine, files);
  for (const root of new Set([written.replace(/(?<=.)\/$/, ""), ...(isUnmoved ? [manifest.root] : [])])) {
    for (const path of names.map((name) => (name ? childPath(root, name) : root))) {
      if (files.has(path)) throw sharedDestination(path, host);
      files.add(path);
    }
  }
}
