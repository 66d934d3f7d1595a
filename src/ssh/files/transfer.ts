// How the bytes of an upload get into its staging directories.
import { posix } from "node:path";
import { quote } from "../commands/quoting";
import { archive, archiveSizeLimit } from "./archive";
import { type Item, readItem } from "./source";

export interface Transfer {
  /** Lines that take the bytes from standard input, and fail unless they are complete. */
  receive: string[];
  bytes(): AsyncIterable<Buffer> | Iterable<Buffer>;
  /** The file that the attachment arrives as, if it travels with the bytes. */
  attached?: string;
}

export interface Layout {
  /** A directory above all the staged files. */
  root: string;
  stage: string;
  staged(item: Item): string;
  /** Whether more input follows the bytes, so that their end has to be found by counting. */
  counted: boolean;
  /** Gives more bytes that the host needs. An archive carries them much faster than the lines of a program do. */
  attachment(): Buffer;
}

const INCOMPLETE = "{ echo 'The transfer was cut short.' >&2; exit 1; }";

/** One file goes through cat, which is faster than tar and is on more machines. */
export const isOneFile = (items: readonly Item[]): boolean => items.length === 1 && items[0]?.kind === "file";

export function transfer(items: Item[], { root, stage, staged, counted, attachment }: Layout): Transfer {
  const [first] = items;
  if (!first) return { receive: [], bytes: () => [] };
  if (isOneFile(items)) {
    const file = quote(staged(first));
    const read = !counted ? "cat" : first.size > 0 ? `head -c ${first.size}` : "true";
    return {
      receive: [`${read} > ${file}`, `[ $(wc -c < ${file}) -eq ${first.size} ] || ${INCOMPLETE}`],
      bytes: () => readItem(first),
    };
  }
  // tar takes a stream that ends between two members for a complete one, so an empty last member marks the end.
  const beside = (name: string, bytes: Buffer): Item => {
    const path = posix.join(posix.dirname(staged(first)), name);
    return { path, kind: "file", mode: 0o600, size: bytes.length, bytes };
  };
  const [attached, last] = [beside(`${stage}-attached`, attachment()), beside(stage, Buffer.alloc(0))];
  const members = [...items, attached, last];
  const nameOf = (item: Item) =>
    `.${(item === last || item === attached ? item.path : staged(item)).slice(root === "/" ? 0 : root.length)}`;
  const size = counted ? archiveSizeLimit(members, nameOf) : 0;
  // BusyBox applies the umask even with -p. The staging directories are what keeps the files private.
  const unpack = "(umask 0; tar -xpof -)";
  return {
    receive: [
      `cd ${quote(root)}`,
      counted ? `head -c ${size} | { ${unpack} && cat >/dev/null; }` : unpack,
      `[ -f ${quote(last.path)} ] || ${INCOMPLETE}`,
    ],
    attached: attached.path,
    bytes: () => padded(archive(members, nameOf), size),
  };
}

async function* padded(chunks: AsyncIterable<Buffer>, size: number): AsyncGenerator<Buffer> {
  let left = size;
  for await (const chunk of chunks) {
    left -= chunk.length;
    yield chunk;
  }
  for (; left > 0; left -= 65_536) yield Buffer.alloc(Math.min(left, 65_536));
}
