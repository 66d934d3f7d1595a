export type UnitText = { error: string } | { error?: undefined; options: number; installOptions: number };

const MAX_LINE_BYTES = 2047;

/** Parses a systemd unit as Ignition does. */
export function parseUnit(text: string): UnitText {
  const lines = text.split("\n");
  const long = lines.findIndex((line) => Buffer.byteLength(line) > MAX_LINE_BYTES);
  if (long >= 0)
    return { error: `Line ${long + 1} of the text is over ${MAX_LINE_BYTES} bytes. Break it with a final backslash.` };

  const counts = { options: 0, installOptions: 0 };
  let section: string | undefined;
  let continued: "comment" | "value" | undefined;
  for (const [index, written] of lines.entries()) {
    const fail = (cause: string) => ({ error: `Line ${index + 1} of the text ${cause}` });
    // Before the first section, only a comment or a bracket means anything.
    const line = (section === undefined ? written.slice(written.search(/[[#;]|$/)) : written).trim();
    const kind = continued ?? (/^[#;]/.test(line) ? "comment" : undefined);
    if (kind) continued = (kind === "comment" ? /\\ ?$/ : /\\$/).test(written) ? kind : undefined;
    else if (line.startsWith("[")) {
      if (!line.includes("]")) return fail("opens a section name and does not close it. Add the `]`.");
      if (line.indexOf("]") < line.length - 1)
        return fail("goes on after the section name. Move the rest to a line of its own.");
      section = line.slice(1, -1);
    } else if (line) {
      if (!line.includes("=") && lines[index - 1]?.endsWith("\\\r")) {
        return fail("follows a backslash and CRLF, which Ignition does not take as a continuation. Save it with LF.");
      }
      if (!line.includes("="))
        return fail("has no `=`. If it continues the line above, end that one with a backslash.");
      counts.options++;
      if (section === "Install") counts.installOptions++;
      continued = written.endsWith("\\") ? "value" : undefined;
    }
  }
  return counts;
}
