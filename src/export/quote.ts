// Users' text in HCL, where it must come back as the same text.

const ESCAPES = new Map(Object.entries({ "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t" }));

// Invisible characters are escaped so that a reviewer sees them. So is a $ or % that could join the sequence after it.
const SPECIAL = /[$%]\{|[$%](?=[$%]\{)|[\\"\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function unicodeEscape(character: string): string {
  const digits = (character.codePointAt(0) ?? 0).toString(16);
  return digits.length > 4 ? `\\U${digits.padStart(8, "0")}` : `\\u${digits.padStart(4, "0")}`;
}

/** For the inside of quotes. */
export const escaped = (text: string): string =>
  text.replace(SPECIAL, (found) =>
    found.endsWith("{") ? found[0] + found : (ESCAPES.get(found) ?? unicodeEscape(found)),
  );

/** For text that an interpolation follows, which a final $ would escape. */
export const escapedBeforeInterpolation = (text: string): string => escaped(text).replace(/\$$/, unicodeEscape);

export const quoted = (text: string): string => `"${escaped(text)}"`;

/** A key that is one of the language's words would be read as that. */
export const keyText = (key: string): string =>
  /^(?!(for|if|in|null|true|false)$)[A-Za-z_][\w-]*$/.test(key) ? key : quoted(key);

/** The lines of a text such as a PEM file, if an indented heredoc gives exactly that text. */
export function heredocLines(text: string): string[] | undefined {
  const lines = text.split("\n");
  const isPlain = (line: string) => /^[!-~]([ -~]*[!-~])?$/.test(line) && line !== "EOT" && !/[$%]/.test(line);
  return lines.pop() === "" && lines.length > 1 && lines.every(isPlain) ? lines : undefined;
}
