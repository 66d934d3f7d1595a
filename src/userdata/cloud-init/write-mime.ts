import { checkParts } from "../checks/check-parts";
import { firstProblems, type Rendering, UserDataError } from "../problem";
import type { Part } from "./part";

/** The message of hashicorp/cloudinit, to the byte, wherever that one reaches the machine whole. */
export function mimeMessage(parts: readonly Part[], boundary: string): Rendering {
  const bodies = parts.map((part) => `--${boundary}\r\n${entity(part, boundary)}\r\n`);
  const text = `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\r\n\r\n${bodies.join("")}--${boundary}--\r\n`;
  return { text, warnings: firstProblems(checkParts(parts)) };
}

function entity({ source, content, contentType, filename, mergeType }: Part, boundary: string): string {
  if (/[^ -~]/.test(`${contentType ?? ""}${mergeType ?? ""}`)) {
    const detail =
      "`content_type` and `merge_type` become headers. Remove any line break or non-ASCII character from them.";
    throw new UserDataError([{ source, summary: "A part's header is not plain text", detail }]);
  }
  // Unencoded, cloud-init would damage non-ASCII text, and would cut the part at a line that looks like the boundary.
  const encode = /[^\0-\x7f]/.test(content) || `\n${content.replaceAll("\r", "\n")}`.includes(`\n--${boundary}`);
  const headers = [
    filename && `Content-Disposition: attachment; ${filenameParameter(filename)}`,
    `Content-Transfer-Encoding: ${encode ? "base64" : "7bit"}`,
    `Content-Type: ${contentType || "text/plain"}`,
    "Mime-Version: 1.0",
    mergeType && `X-Merge-Type: ${mergeType}`,
  ];
  const body = encode
    ? Buffer.from(content)
        .toString("base64")
        .replaceAll(/.{76}(?=.)/g, "$&\r\n")
    : content;
  return `${headers.filter(Boolean).join("\r\n")}\r\n\r\n${body}`;
}

/** RFC 2231 for a name that cannot stand in quotes. */
function filenameParameter(filename: string): string {
  if (!/[^ -~]|["\\]/.test(filename)) return `filename="${filename}"`;
  return `filename*=utf-8''${Buffer.from(filename).toString("hex").toUpperCase().replaceAll(/../g, "%$&")}`;
}
