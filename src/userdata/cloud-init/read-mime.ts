import { gunzipSync } from "node:zlib";
import { limits } from "../limits";
import { effectiveType } from "./formats";

export interface MimePart {
  /** Where the part's headers start. */
  line: number;
  mergeType?: string;
  type: string;
  filename?: string;
  content: string;
  /** Where the content starts. An encoded part has no lines in the message. */
  contentLine?: number;
}

export interface MimeMessage {
  parts: MimePart[];
  /** Where a boundary is missing, or stands inside a part's content. */
  broken: { line: number; cause: "missing" | "inside" }[];
}

const HEADER = /^([!-9;-~]+):(.*)/;
const MAX_DEPTH = 8;

export const isMime = (text: string): boolean =>
  readHeaders(text.slice(0, 4096).split("\n")).headers.has("mime-version");

export function readMime(text: string): MimeMessage {
  const message: MimeMessage = { parts: [], broken: [] };
  const unpacked = { bytes: 0 };

  const readEntity = (lines: string[], line: number, depth: number): void => {
    const { headers, length } = readHeaders(lines);
    const declared = headers.get("content-type");
    const body = lines.slice(length);
    if (depth > 0 && headers.size === 0 && length === 0) message.broken.push({ line: line - 1, cause: "inside" });
    else if (/^multipart\//i.test(declared ?? "")) {
      if (depth < MAX_DEPTH) readParts(body, `--${parameter(declared, "boundary")}`, line + length, depth);
    } else {
      const encoded = /^base64$/i.test(headers.get("content-transfer-encoding") ?? "");
      const zipped = encoded && /^application\/.*(?:gzip|gunzip|compress)/i.test(declared ?? "");
      let content = body.join("\n");
      if (zipped) content = unzip(Buffer.from(content, "base64"), unpacked);
      else if (encoded) content = Buffer.from(content, "base64").toString();
      const type = effectiveType(content, zipped ? undefined : declared);
      const filename = parameter(headers.get("content-disposition"), "filename");
      const mergeType = headers.get("merge-type") ?? headers.get("x-merge-type");
      message.parts.push({
        line,
        mergeType,
        type,
        filename,
        content,
        contentLine: encoded ? undefined : line + length,
      });
    }
  };

  const readParts = (lines: string[], boundary: string, line: number, depth: number): void => {
    let start: number | undefined;
    for (const [index, written] of lines.entries()) {
      const text = written.trimEnd();
      if (text !== boundary && text !== `${boundary}--`) continue;
      if (start !== undefined && index > start) readEntity(lines.slice(start, index), line + start, depth + 1);
      start = index + 1;
      if (text === boundary) continue;
      if (lines.slice(start).some((later) => later.startsWith(boundary))) {
        message.broken.push({ line: line + index, cause: "inside" });
      }
      return;
    }
    if (start === undefined) message.broken.push({ line, cause: "missing" });
    else if (lines.slice(start).some((rest) => rest.trim())) readEntity(lines.slice(start), line + start, depth + 1);
  };

  readEntity(text.split("\n"), 1, 0);
  return message;
}

/** `length` counts the lines taken, with the blank one that ends them. */
function readHeaders(lines: readonly string[]): { headers: Map<string, string>; length: number } {
  const headers = new Map<string, string>();
  let name = "";
  for (const [index, line] of lines.entries()) {
    const header = HEADER.exec(line);
    if (header) {
      name = (header[1] ?? "").toLowerCase();
      headers.set(name, (header[2] ?? "").trim());
    } else if (name && /^[ \t]/.test(line)) headers.set(name, `${headers.get(name)} ${line.trim()}`);
    else return { headers, length: line === "" || line === "\r" ? index + 1 : index };
  }
  return { headers, length: lines.length };
}

function parameter(header: string | undefined, name: string): string | undefined {
  const found = new RegExp(`;\\s*${name}\\*?\\s*=\\s*(?:"([^"]*)"|([^;\\s]+))`, "i").exec(header ?? "");
  return found?.[1] ?? found?.[2];
}

/** Gives "" for a part that is damaged, or that takes the message past the size limit. */
function unzip(bytes: Buffer, unpacked: { bytes: number }): string {
  try {
    const text = gunzipSync(bytes, { maxOutputLength: limits.textBytes - unpacked.bytes });
    unpacked.bytes += text.length;
    return text.toString();
  } catch {
    unpacked.bytes = limits.textBytes;
    return "";
  }
}
