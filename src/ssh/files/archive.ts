import { pack } from "tar-stream";
import { type Item, readItem } from "./source";

/** A tar stream of files and links, each under the name given for it. Nothing is read before it is asked for. */
export async function* archive(items: Iterable<Item>, nameOf: (item: Item) => string): AsyncGenerator<Buffer> {
  const tar = pack();
  fill(tar, items, nameOf).catch((error) => tar.destroy(error));
  // One SSH packet for each header, body and padding would cost more than the bytes do.
  let chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of tar as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    length += chunk.length;
    if (length < 64 * 1024) continue;
    yield chunks.length === 1 ? chunk : Buffer.concat(chunks);
    chunks = [];
    length = 0;
  }
  yield Buffer.concat(chunks);
}

async function fill(tar: ReturnType<typeof pack>, items: Iterable<Item>, nameOf: (item: Item) => string) {
  const mtime = new Date();
  for (const item of items) {
    const name = nameOf(item);
    // Names are bytes. Without this, bsdtar tries to convert them to the session's character set, and fails.
    const pax = /[^\0-\x7f]/.test(name + (item.target ?? "")) ? { pax: { hdrcharset: "BINARY" } } : {};
    const type = item.kind === "link" ? "symlink" : "file";
    const body = tar.entry({
      name,
      type,
      size: item.size,
      mode: packedMode(item),
      linkname: item.target,
      mtime,
      ...pax,
    });
    body.on("error", () => {}); // the archive reports it too
    if (item.kind === "link") continue;
    let resume = () => {};
    const next = () =>
      new Promise<void>((resolve) => {
        resume = resolve;
      });
    body.on("drain", () => resume()).on("close", () => resume());
    for (const chunk of readItem(item)) {
      if (!body.write(chunk)) await next();
      if (tar.destroyed) return;
    }
    body.removeAllListeners("drain").end(undefined);
    await next();
  }
  tar.finalize();
}

/** At least as many bytes as `archive` gives: a header, a header for long names and the padded body of each, and the end. */
export const archiveSizeLimit = (items: readonly Item[], nameOf: (item: Item) => string): number =>
  items.reduce((sum, item) => sum + 2_560 + Buffer.byteLength(nameOf(item) + (item.target ?? "")) + item.size, 1_024);

/** Special bits would not survive a change of owner, and tar-stream takes a mode of 0 for "not given". */
export const packedMode = ({ mode }: Item): number => (mode & 0o777) | 0o400;
