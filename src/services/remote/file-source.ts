import { createHash } from "node:crypto";
import { access } from "node:fs/promises";
import { posix } from "node:path";
import { Failure, type Input } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { isDirectory } from "../../ssh/files/entry";
import { bytesSource, hashItems, normalizeModes, type Source, scanSource } from "../../ssh/files/source";
import { localPath } from "../../ssh/local-path";
import { type FileSchema, parseMode } from "./file-attributes";

type Contents = Pick<Input<FileSchema>, "content" | "content_base64">;

export const bytesOf = ({ content, content_base64 }: Contents): Buffer =>
  content_base64 === null ? Buffer.from(content ?? "") : Buffer.from(content_base64, "base64");

type Local = Pick<Input<FileSchema>, "mode" | "normalize_modes"> & { source: string };

/** Lists a local source. With `hashed`, it also reads it. */
export async function scan(local: Local, hashed: boolean, signal: AbortSignal): Promise<Source> {
  const { source, mode, normalize_modes } = local;
  try {
    const scanned = await scanSource(source, mode === null ? undefined : parseMode(mode), signal);
    if (normalize_modes) normalizeModes(scanned.items, mode === null);
    if (hashed) await hashItems(scanned.items, signal);
    return scanned;
  } catch (error) {
    signal.throwIfAborted();
    throw unreadable(error);
  }
}

/** Fails unless the source exists. It reads no more than that, which for a large tree is much quicker than `scan`. */
export const checkSource = (source: string): Promise<void> =>
  access(localPath(source)).catch((error) => Promise.reject(unreadable(error)));

function unreadable(error: unknown): Failure {
  const hint = "A relative source starts at Terraform's working directory, and is never a pattern.";
  const message = messageOf(error);
  return new Failure(
    "Cannot read the source",
    message.includes("ENOENT") ? `${message}\n\n${hint}` : message,
    "source",
  );
}

export async function sourceOf(input: Input<FileSchema>, signal: AbortSignal): Promise<Source> {
  const { source, mode, content_wo } = input;
  if (source !== null) return scan({ ...input, source }, input.pin_source === true, signal);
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
