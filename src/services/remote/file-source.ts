import { createHash } from "node:crypto";
import { posix } from "node:path";
import { Failure, type Input } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { childPath, isDirectory } from "../../ssh/files/entry";
import { exclusionOf } from "../../ssh/files/exclude";
import { bytesSource, hashItems, type Item, type Source, scanSource } from "../../ssh/files/source";
import { applyModeRule } from "../../ssh/files/source-modes";
import type { FileSchema } from "./file-attributes";
import { parseMode } from "./host-path-attributes";
import { entriesOf, type Manifest } from "./manifest";

type Contents = Pick<Input<FileSchema>, "content" | "content_base64">;

export const bytesOf = ({ content, content_base64 }: Contents): Buffer =>
  content_base64 === null ? Buffer.from(content ?? "") : Buffer.from(content_base64, "base64");

type Local = Pick<Input<FileSchema>, "mode" | "normalize_modes" | "preserve_modes" | "exclude"> & { source: string };
export type Scanned = Source & { keepsReleasedModes?: boolean };

/** Lists a local source, with the modes to send. With `hashed`, it also reads it. */
export async function scan(
  local: Local,
  hashed: boolean,
  earlier: Manifest | undefined,
  signal: AbortSignal,
): Promise<Scanned> {
  const { mode, normalize_modes, preserve_modes } = local;
  const mayBeReleased = earlier && !earlier.currentModes && !normalize_modes && preserve_modes === null;
  try {
    const source = await scanSource(local.source, signal, await exclusionOf(local.exclude));
    if (hashed || mayBeReleased) await hashItems(source.items, signal);
    const isSet = ({ kind }: Item) => mode !== null && kind === "file";
    for (const item of source.items.filter(isSet)) item.mode = parseMode(mode ?? "");
    const ownModes = source.items.map((item) => item.mode);
    const rule = normalize_modes ? "normalized" : preserve_modes ? "preserved" : "narrowed";
    applyModeRule(
      source.items.filter((item) => !isSet(item)),
      rule,
    );
    return (mayBeReleased && asReleased(source, ownModes, earlier)) || source;
  } catch (error) {
    signal.throwIfAborted();
    throw unreadable(error);
  }
}

/**
 * Releases before 0.3.0 sent every bit of a mode. While such a source is unchanged it keeps the modes that were sent,
 * under any umask, so that an upgrade writes nothing and restarts nothing.
 */
function asReleased(source: Source, ownModes: number[], earlier: Manifest): Scanned | undefined {
  if (listingDigest(source) === earlier.listing) return undefined;
  // A file that took another over is stored with the mode that it got, and not with the source's.
  const sent = new Map(
    entriesOf(earlier).map((entry) => [entry.path, entry.inherited === undefined ? entry.mode : undefined]),
  );
  const [top, ...rest] = source.items.map((item, index) => {
    const own = ownModes[index] ?? item.mode;
    const stored = sent.get(item.path ? childPath(earlier.root, item.path) : earlier.root) ?? own;
    return { ...item, mode: (stored | 0o022) === (own | 0o022) ? stored : own };
  });
  const released: Scanned | undefined = top && { ...source, items: [top, ...rest], keepsReleasedModes: true };
  return released && listingDigest(released) === earlier.listing ? released : undefined;
}

function unreadable(error: unknown): Failure {
  const hint = "A relative source starts at Terraform's working directory, and is never a pattern.";
  const message = messageOf(error);
  return new Failure(
    "Cannot read the source",
    message.includes("ENOENT") ? `${message}\n\n${hint}` : message,
    "source",
  );
}

export async function sourceOf(
  input: Input<FileSchema>,
  earlier: Manifest | undefined,
  signal: AbortSignal,
): Promise<Scanned> {
  const { source, mode, content_wo } = input;
  if (source !== null) return scan({ ...input, source }, input.pin_source === true, earlier, signal);
  if (content_wo !== null) return bytesSource(Buffer.from(content_wo), parseMode(mode ?? "600"));
  return bytesSource(bytesOf(input), parseMode(mode ?? "644"));
}

/** One digest over the names, modes and digests of a hashed source, wherever it has been placed. */
export function listingDigest({ items }: Source): string {
  const [top] = items;
  const prefix = top.path && posix.join(top.path, "/");
  const hash = createHash("sha256");
  for (const item of items) {
    const kind = isDirectory(item) ? "directory" : item.kind;
    hash.update(`${item.path.slice(prefix.length)}\0${kind} ${item.sourceMode ?? item.mode} ${item.digest ?? ""}\0`);
  }
  return hash.digest("hex");
}

/** The value of the `sha256` attribute for a hashed source. */
export const sourceDigest = (source: Source): string => source.items[0].digest ?? listingDigest(source);
