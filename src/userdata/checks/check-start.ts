import { contentTypes } from "../cloud-init/formats";
import { topLevelKeys } from "../cloud-init/known-keys";
import { nearest } from "../nearest";
import type { Problem } from "../problem";

type Mistake = Omit<Problem, "source">;

export function isBase64(text: string): boolean {
  const packed = text.trim().replaceAll(/\r?\n/g, "");
  if (!/^[A-Za-z0-9+/]+={0,2}$/.test(packed)) return false;
  return (
    /^(?:I2Nsb3VkLWNvbmZpZ|IyE|Q29udGVudC1UeXBl|H4sI)/.test(packed) || (packed.length >= 16 && packed.length % 4 === 0)
  );
}

export const lineAt = (text: string, index: number): number => text.slice(0, index).split("\n").length;

export const firstTextLine = (text: string): number => lineAt(text, text.search(/\S|$/));

/** Why cloud-init finds no format that it knows at the start of a text. */
export function explainUnknownStart(text: string): Mistake {
  const line = firstTextLine(text);
  if (isBase64(text)) {
    const advice =
      "Pass the text as it is: drop `base64encode` or `base64gzip`, or set `gzip` and `base64_encode` to false on the data source that builds it.";
    return {
      line,
      summary: "The user data is base64",
      detail: `Nothing decodes it, so it never runs, though apply succeeds. ${advice}`,
    };
  }
  if (/^\ufeff\s*(?:#|content-type:|mime-version:|\{)/i.test(text)) {
    const detail = "It hides the first line from the machine, so nothing runs. Save the file as UTF-8 without a BOM.";
    return { line: 1, summary: "The user data starts with a byte order mark", detail };
  }
  const header = /^[ \t]*(?:#cloud-config|#!\/)/m.exec(text);
  const keys = [...text.matchAll(/^"?([a-z_-]+)"?:(?:\s|$)/gm)].map((match) => match[1] ?? "");
  if (keys.some((key) => ["variant", "storage", "systemd", "passwd", "networkd", "ignition"].includes(key))) {
    const advice = "Render it to JSON with the `frostmoln_ct_config` data source or `provider::frostmoln::ignition`.";
    return {
      line,
      summary: "The user data is Butane or Container Linux Config",
      detail: `Neither Ignition nor cloud-init reads this YAML. ${advice}`,
    };
  }
  if (header && (keys.length === 0 || header[0].includes("cloud-config"))) {
    const detail = `Nothing runs unless the header comes first. Remove what stands above it, from line ${line} on.`;
    return {
      line: lineAt(text, header.index),
      summary: "The header of the user data is not on its first line",
      detail,
    };
  }
  if (/^\s*#+ *cloud[-_ ]?(?:config|init)/i.test(text)) {
    return {
      line,
      summary: "The header of the user data is misspelt",
      detail: "Nothing runs. Write exactly `#cloud-config`.",
    };
  }
  const advice = keys.some((key) => topLevelKeys.has(key))
    ? "Add `#cloud-config` as the first line, or use `provider::frostmoln::cloud_config` in place of `yamlencode`."
    : "Start a script with a line such as `#!/bin/sh`, and a cloud-config with `#cloud-config`.";
  return { line, summary: "The user data has no header", detail: `cloud-init skips it, so nothing runs. ${advice}` };
}

const HEREDOC_ADVICE = "Remove the blank lines and spaces before it. A heredoc needs `<<-EOT`, not `<<EOT`.";

export function checkScriptStart(text: string): Mistake[] {
  if (text.startsWith("#!")) return [];
  const line = firstTextLine(text);
  if (!text.trimStart().startsWith("#!")) {
    return [
      {
        line,
        summary: "The script has no `#!` line",
        detail: "It cannot be executed. Start it with a line such as `#!/bin/sh`.",
      },
    ];
  }
  return [
    {
      line,
      summary: "Whitespace precedes the script's `#!`",
      detail: `The script is saved as it is, and cannot be executed. ${HEREDOC_ADVICE}`,
    },
  ];
}

export function checkCloudConfigStart(text: string, platformMerges: boolean): Mistake[] {
  if (text.startsWith("#cloud-config")) return [];
  const line = firstTextLine(text);
  const effect =
    "When the platform adds SSH keys, a console password or its agent, it reads the document as cloud-config only if it begins with exactly `#cloud-config`.";
  if (/^\s/.test(text))
    return [{ line, summary: "Whitespace precedes `#cloud-config`", detail: `${effect} ${HEREDOC_ADVICE}` }];
  return platformMerges
    ? [{ line, summary: "`#cloud-config` is not in lower case", detail: `${effect} Write it so.` }]
    : [];
}

export const unknownType = (type: string): Mistake => ({
  summary: "A part has an unknown type",
  detail: `cloud-init skips such a part. Use a type such as \`${nearest(type, contentTypes) ?? "text/cloud-config"}\`.`,
});
