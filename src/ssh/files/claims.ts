// Terraform may write one resource and remove another at the same path in one apply, in either order or at once: on a
// rename, when a count shifts, and with create_before_destroy. Claims keep such steps apart, and say who has written what.

import { posix } from "node:path";
import { abandonOnAbort } from "../../runtime/abort";
import { groupBy } from "../../runtime/group-by";
import { hopsOf } from "../settings";
import { type Entry, isDirectory, pathsOf } from "./entry";
import { type Login, sharing } from "./shared-directory";

interface Step {
  kind: "write" | "removal";
  machine: string;
  paths: Set<string>;
  parents: Set<string>;
  done: Promise<unknown>;
}

interface Claim extends Login {
  holder: string | undefined;
  files: Set<string>;
  directories: Set<string>;
}

export class DuplicatePathError extends Error {
  constructor(readonly subject: string) {
    super(`Two resources write ${subject}.`);
  }
}

const machineOf = ({ host }: Login) =>
  JSON.stringify(
    hopsOf(host.target).map((hop) => [hop.host, hop.port, hop.fingerprint, hop.proxyCommand, hop.proxy?.host]),
  );

/** Two users may each be in a chroot of their own, where one path names two files. */
const viewOf = (login: Login) => machineOf(login) + (login.sudo ? "root" : login.host.target.credentials.user);

function common(a: Set<string>, b: Set<string>): string | undefined {
  if (a.size > b.size) return common(b, a);
  for (const path of a) if (b.has(path)) return path;
  return undefined;
}

const isAbove = (a: Step, b: Step) => common(a.paths, b.parents) !== undefined;

/** A removal may take any empty parent, and the store. One machine may also have several addresses. */
function collide(a: Step, b: Step): boolean {
  const [sameMachine, overlap] = [a.machine === b.machine, common(a.paths, b.paths) !== undefined];
  if (a.kind !== b.kind) return sameMachine || overlap;
  // If a directory and a file in it were removed at once, each resource would leave the directory to the other.
  return sameMachine && (overlap || (a.kind === "removal" && (isAbove(a, b) || isAbove(b, a))));
}

/** The claims of one run of Terraform. */
export class Claims {
  #running = new Set<Step>();
  #claims: Claim[] = [];

  /** Runs the work once no step that would collide with it is running. */
  async exclusively<T>(
    kind: Step["kind"],
    login: Login,
    entries: readonly Entry[],
    work: () => Promise<T>,
  ): Promise<T> {
    const paths = new Set(pathsOf(entries.filter((entry) => entry.kind !== "parent")));
    const parents = new Set(pathsOf(entries.filter((entry) => entry.kind === "parent")));
    const step: Step = { kind, machine: machineOf(login), paths, parents, done: Promise.resolve() };
    for (;;) {
      const other = [...this.#running].find((running) => collide(step, running));
      if (!other) break;
      await abandonOnAbort(login.host.options.signal, other.done);
    }
    const working = work().finally(() => this.#running.delete(step));
    step.done = working.catch(() => {});
    this.#running.add(step);
    return working;
  }

  /** Throws if another resource has written one of the files in this run. `subject` names them in place of a path. */
  refuseDuplicates(login: Login, holder: string | undefined, entries: readonly Entry[], subject?: string): void {
    const files = new Set(pathsOf(entries.filter((entry) => !isDirectory(entry))));
    for (const claim of this.#claims) {
      const path = claim.holder === holder ? undefined : common(claim.files, files);
      if (path !== undefined && viewOf(claim) === viewOf(login)) throw new DuplicatePathError(subject ?? path);
    }
  }

  /** Protects the entries from other resources' removals, for the rest of the run. */
  add(login: Login, holder: string | undefined, entries: readonly Entry[]): void {
    const files = new Set(pathsOf(entries.filter((entry) => !isDirectory(entry))));
    const directories = new Set(pathsOf(entries.filter(({ kind }) => kind === "directory")));
    this.#claims.push({ ...login, holder, files, directories });
  }

  /** A test for whether another resource claims this very entry, and not one of the same name on another machine. */
  async byOthers(
    login: Login,
    holder: string | undefined,
    entries: readonly Entry[],
  ): Promise<(entry: Entry) => boolean> {
    const holds = ({ files, directories }: Claim, { path }: Entry) => files.has(path) || directories.has(path);
    const contested = (claim: Claim) => entries.find((entry) => claim.holder !== holder && holds(claim, entry))?.path;
    const rivals: Claim[] = [];
    for (const [path, group] of groupBy(this.#claims, contested)) {
      if (path === undefined) continue;
      const elsewhere = group.filter((claim) => viewOf(claim) !== viewOf(login));
      rivals.push(...group.filter((claim) => !elsewhere.includes(claim)));
      if (elsewhere.length > 0) rivals.push(...(await sharing(login, posix.dirname(path), elsewhere)));
    }
    return (entry) => rivals.some((claim) => holds(claim, entry));
  }
}
