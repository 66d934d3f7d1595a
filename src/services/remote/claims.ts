// Terraform may create one resource and destroy another at the same path in one apply, in either order or at once:
// on a rename, and on a replacement with create_before_destroy. The destroy must not take the new resource's files.
import { posix } from "node:path";
import { groupBy } from "../../ssh/commands/quoting";
import type { Entry } from "../../ssh/files/entry";
import { remove } from "../../ssh/files/remove";
import { type Login, sharing } from "../../ssh/files/shared-directory";
import type { Host } from "../../ssh/host";

interface Claim extends Login {
  paths: Set<string>;
}

const claims: Claim[] = [];
const removals = new Set<{ entries: Entry[]; done: Promise<unknown> }>();

/** Protects the paths for the rest of this apply, and waits for removals of them that are already under way. */
export async function claim(host: Host, entries: readonly Entry[], sudo: boolean): Promise<void> {
  const paths = new Set(entries.map(({ path }) => path));
  claims.push({ host, sudo, paths });
  const overlapping = [...removals].filter((removal) => removal.entries.some(({ path }) => paths.has(path)));
  await Promise.allSettled(overlapping.map(({ done }) => done));
}

/** Gives the paths that were left because they now lead to something else. */
export function removeUnclaimed(host: Host, entries: readonly Entry[], sudo: boolean): Promise<string[]> {
  const created = entries.filter((entry) => entry.created);
  const done = claimsOn({ host, sudo }, created).then((rivals) =>
    remove(host, entries, sudo, ({ path }) => !rivals.some(({ paths }) => paths.has(path))),
  );
  const removal = { entries: created, done };
  removals.add(removal);
  return done.finally(() => removals.delete(removal));
}

/** The claims to these very files, and not to files of the same name on another machine. */
async function claimsOn(login: Login, entries: Entry[]): Promise<Claim[]> {
  const contested = ({ paths }: Claim) => entries.find(({ path }) => paths.has(path))?.path;
  const rivals: Claim[] = [];
  for (const [path, group] of groupBy(claims, contested)) {
    if (path === undefined) continue;
    const others = group.filter(({ host }) => host.connection !== login.host.connection);
    rivals.push(...group.filter((one) => !others.includes(one)));
    if (others.length > 0) rivals.push(...(await sharing(login, posix.dirname(path), others)));
  }
  return rivals;
}
