import { posix } from "node:path";
import { capture } from "../commands/execute";
import type { Host } from "../host";
import { ancestors, childPath, type Entry } from "./entry";
import { inspect } from "./inspect";
import { namesDirectory } from "./remote-path";
import { shellOrSftp } from "./sftp";
import type { Item, Source } from "./source";

export interface Placed {
  /** Where the source itself lands. */
  root: string;
  /** The parents of the root, then the source's items with absolute paths. */
  items: Item[];
}

/** Decides where each item goes. The source's items are changed in place, since there may be very many. */
export async function place(host: Host, { name, items }: Source, destination: string, sudo: boolean): Promise<Placed> {
  const inside = items[0].kind === "directory" || namesDirectory(destination);
  if (inside && name === undefined) throw new Error(`${destination} is a directory, and the content has no file name.`);
  const root = posix.resolve(await resolveDestination(host, destination, sudo), (inside && name) || ".");
  for (const item of items) item.path = item.path ? childPath(root, item.path) : root;
  const parents = ancestors(root).map((path): Item => ({ path, kind: "parent", mode: 0, size: 0 }));
  return { root, items: [...parents, ...items] };
}

/** The absolute path that a destination stands for. */
export async function resolveDestination(host: Host, destination: string, sudo: boolean): Promise<string> {
  const home = destination.startsWith("/") ? "/" : await homeOf(host);
  const written = destination.replace(/^~(?=\/|$)/, ".");
  await refuseDotsAfterLink(host, destination.startsWith("/") ? written : `${home}/${written}`, sudo);
  return posix.resolve(home, written);
}

/** We drop `name/..` from a path, while the host goes up from where a link at `name` leads. */
async function refuseDotsAfterLink(host: Host, path: string, sudo: boolean): Promise<void> {
  const passed = [...path.matchAll(/\/\.\.(?=\/|$)/g)].map(({ index }) => posix.resolve("/", path.slice(0, index)));
  if (passed.length === 0) return;
  const entries = [...new Set(passed)].map((path): Entry => ({ path, kind: "parent", mode: 0 }));
  const found = await inspect(host, entries, { sudo }, () => false);
  const link = entries.find((entry) => found(entry).kind === "link");
  if (!link) return;
  const { realPath } = found(link);
  throw new Error(
    `The destination has ".." after ${link.path}, which is a symbolic link${realPath ? ` to ${realPath}` : ""}. ` +
      'That could mean two places. Write the path without "..".',
  );
}

export async function homeOf(host: Host): Promise<string> {
  const { connection } = host;
  if (connection.home) return connection.home;
  const lines = ['cd || { echo "The login has no home directory. Use an absolute path." >&2; exit 1; }', "pwd"];
  const home = await shellOrSftp(
    host,
    { sudo: false },
    async () => (await capture(host, lines, false, "reads")).slice(0, -1),
    (sftp) => sftp.realpath("."),
  );
  if (!/^\/[^\0]*$/.test(home))
    throw new Error(`${host.address} did not say where the login's home is. Use an absolute path.`);
  connection.home = home;
  return home;
}
