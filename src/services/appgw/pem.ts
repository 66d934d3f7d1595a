// The blocks of a PEM file. As for OpenSSL, the text around them means nothing.

export interface PemBlock {
  /** Such as `CERTIFICATE`. */
  readonly label: string;
  /** What stands between its first and last lines, without white space. */
  readonly body: string;
  readonly hasEnd: boolean;
}

const END = /-----END [A-Z\d ]+-----/;

export function blocksIn(text: string): PemBlock[] {
  // `cat` joins files that lack their last line break. Otherwise a block starts its line, so that `#` takes it out.
  const lines = text.replace(new RegExp(END, "g"), "$&\n");
  return lines
    .split(/^[ \t\uFEFF]*-----BEGIN /m)
    .slice(1)
    .map((block) => {
      const [start = "", label = ""] = /^([A-Z\d ]*)-*/.exec(block) ?? [];
      const [body = "", ...after] = block.slice(start.length).split(END);
      return { label, body: body.replace(/\s/g, ""), hasEnd: after.length > 0 };
    });
}

export const isIntact = ({ body, hasEnd }: PemBlock): boolean => hasEnd && /^[A-Za-z\d+/]+={0,2}$/.test(body);

/** The block as OpenSSL writes it. */
export const formatBlock = ({ label, body }: PemBlock): string =>
  `-----BEGIN ${label}-----\n${body.replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;

/** Why a text has no block of the wanted kind, such as "certificate". It quotes nothing but labels. */
export function whyNoBlock(text: string, wanted: string): string {
  const [other] = blocksIn(text);
  const missing = `It holds no PEM ${wanted}.`;
  if (other) return `${missing} Its first block is labelled "${other.label}".`;
  if (text.trim() === "") return "It is empty.";
  if (text.includes("-----END ") || text.includes("BEGIN ")) {
    return `${missing} No line starts with "-----BEGIN". Look for quotes or other characters before it.`;
  }
  if (text.trim().startsWith("LS0tLS1CRUdJTi")) return "It is PEM that was encoded again. Use base64decode().";
  if (/^\s*MI[A-Za-z\d+/=\s]{60,}$/.test(text)) return 'It lacks its "-----BEGIN" and "-----END" lines.';
  return text.trim().includes("\n") ? missing : `${missing} Give the file's content, with file(), and not its path.`;
}

/** Why a block cannot be read. It ends a sentence that starts with the block's name. */
export function damageTo({ body, hasEnd }: PemBlock): string {
  if (body.includes("\\n")) return "has \\n written out in place of its line breaks.";
  return hasEnd ? "is cut short or damaged. Copy it again." : 'is cut short: it has no "-----END" line. Copy it again.';
}
