import { createHash } from "node:crypto";
import { posix } from "node:path";
import { Failure, type Input } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { isDirectory } from "../../ssh/entry";
import { bytesSource, type Source, scanSource } from "../../ssh/source";
import { type FileSchema, parseMode } from "./file-attributes";

type Contents = Pick<Input<FileSchema>, "content" | "content_base64">;

export const bytesOf = ({ content, content_base64 }: Contents): Buffer =>
  content_base64 === null ? Buffer.from(content ?? "") : Buffer.from(content_base64, "base64");

export async function scan(source: string, mode: string | null, signal: AbortSignal): Promise<Source> {
  try {
    return await scanSource(source, mode === null ? undefined : parseMode(mode), signal);
  } catch (error) {
    const hint = "A relative source starts at Terraform's working directory, and is never a pattern.";
    const message = messageOf(error);
    throw new Failure(
      "Cannot read the source",
      message.includes("ENOENT") ? `${message}\n\n${hint}` : message,
      "source",
    );
  }
}

export async function sourceOf(input: Input<FileSchema>, signal: AbortSignal): Promise<Source> {
  const { source, mode, content_wo } = input;
  if (source !== null) return scan(source, mode, signal);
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
    hash.update(`${item.path.slice(prefix.length)}\0${kind} ${item.mode} ${item.digest ?? ""}\0`);
  }
  return hash.digest("hex");
}
