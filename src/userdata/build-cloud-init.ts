import { type PartInput, preparePart } from "./cloud-init/part";
import { singleDocument } from "./cloud-init/single-document";
import { mimeMessage } from "./cloud-init/write-mime";
import { gzip } from "./gzip";
import { type Rendering, refuseOversize, refuseTooMany } from "./problem";

export interface CloudInitOptions {
  /** Asks for a MIME message with this boundary, in place of one `#cloud-config` document. */
  boundary?: string;
  encoding?: "base64" | "gzip+base64";
}

/** Builds cloud-init user data from parts. Throws a UserDataError. */
export function buildCloudInit(inputs: readonly PartInput[], { boundary, encoding }: CloudInitOptions = {}): Rendering {
  refuseTooMany("the parts", inputs.length);
  refuseOversize(
    "the parts",
    inputs.map(({ content }) => content),
  );
  const parts = inputs.map(preparePart);
  const { text, warnings } = boundary === undefined ? singleDocument(parts) : mimeMessage(parts, boundary);
  if (!encoding) return { text, warnings };
  const bytes = Buffer.from(text);
  return { text: (encoding === "base64" ? bytes : gzip(bytes)).toString("base64"), warnings };
}
