import { posix } from "node:path";
import { capture } from "../commands/execute";
import type { Host } from "../host";
import { ancestors, childPath } from "./entry";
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
export async function place(host: Host, { name, items }: Source, destination: string): Promise<Placed> {
  const inside = items[0].kind === "directory" || namesDirectory(destination);
  if (inside && name === undefined) throw new Error(`${destination} is a directory, and the content has no file name.`);
  const home = destination.startsWith("/") ? "/" : await homeOf(host);
  const root = posix.resolve(home, destination.replace(/^~(?=\/|$)/, "."), (inside && name) || ".");
  for (const item of items) item.path = item.path ? childPath(root, item.path) : root;
  const parents = ancestors(root).map((path): Item => ({ path, kind: "parent", mode: 0, size: 0 }));
  return { root, items: [...parents, ...items] };
}

async function homeOf(host: Host): Promise<string> {
  const { connection } = host;
  if (connection.home) return connection.home;
  const lines = ['cd || { echo "The login has no home directory. Use an absolute path." >&2; exit 1; }', "pwd"];
  connection.home = await shellOrSftp(
    host,
    { sudo: false },
    async () => (await capture(host, lines)).slice(0, -1),
    (sftp) => sftp.realpath("."),
  );
  return connection.home;
}
