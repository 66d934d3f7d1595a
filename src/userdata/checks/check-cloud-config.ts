import { fileEncodings, legacyKeys, topLevelKeys, userKeys, writeFileKeys } from "../cloud-init/known-keys";
import { isTrue } from "../cloud-init/read-cloud-config";
import { isText } from "../cloud-init/value-types";
import { nearest } from "../nearest";
import { type Problem, problemAt } from "../problem";
import { childOf, entriesOf, isNull, itemsOf, textOf, type YamlMap, type YamlNode } from "../yaml/node";
import { namesIn } from "./check-logins";
import { checkValues, unreadableValues } from "./check-values";

/** What cloud-init ignores or fails on in a document that it can read. Lazy, since callers show only the first few. */
export function* checkCloudConfig(root: YamlMap): Generator<Problem> {
  const explained = new Set<string>();
  for (const problems of [unreadableValues(root), commonMistakes(root)]) {
    for (const problem of problems) {
      explained.add(`${problem.source}:${problem.line}`);
      yield problem;
    }
  }
  yield* checkLegacyKeys(root);
  for (const problem of checkValues(root)) if (!explained.has(`${problem.source}:${problem.line}`)) yield problem;
}

function* checkLegacyKeys(root: YamlMap): Generator<Problem> {
  const settings = entriesOf(root);
  for (const [name, successor] of legacyKeys) {
    const entry = settings.get(name);
    if (!entry) continue;
    const converted = successor.startsWith("apt.")
      ? !settings.has("apt")
      : settings.get("rsyslog")?.value.kind === "list";
    const effect = converted ? "still converts" : "ignores, in this document,";
    const detail = `cloud-init ${effect} \`${name}\`. Move it to \`${successor}\`.`;
    yield { ...problemAt(entry.key, "A cloud-config key is deprecated", detail), advisory: true };
  }
}

/** The mistakes whose effect is known. */
function* commonMistakes(root: YamlMap): Generator<Problem> {
  yield* unknownKeys(root, topLevelKeys, "at the top level");
  for (const name of ["bootcmd", "runcmd", "write_files"]) {
    const list = childOf(root, name);
    if (list && !isNull(list) && list.kind !== "list") {
      yield problemAt(list, `\`${name}\` is not a list`, "cloud-init cannot use it. Start each item with `- `.");
    }
  }
  yield* checkCommands(root, "bootcmd");
  yield* checkCommands(root, "runcmd");
  for (const user of itemsOf(childOf(root, "users"))) yield* unknownKeys(user, userKeys, "in an item of `users`");
  const accounts = {
    users: new Set(namesIn(childOf(root, "users"))),
    groups: new Set(namesIn(childOf(root, "groups"))),
  };
  for (const file of itemsOf(childOf(root, "write_files"))) yield* checkFile(file, accounts);
}

function* unknownKeys(map: YamlNode, known: ReadonlySet<string>, place: string): Generator<Problem> {
  for (const [name, { key, value }] of entriesOf(map)) {
    if (known.has(known === userKeys ? name.replaceAll("-", "_") : name)) continue;
    if (known === topLevelKeys && legacyKeys.has(name)) continue;
    // A key may exist only to hold an anchor.
    if (known === topLevelKeys && value.anchored && !value.aliased) continue;
    const home = homeOf(name);
    const meant = nearest(name, known);
    let detail = `cloud-init has no such key ${place}, and ignores it. Check its spelling and its indentation.`;
    if (home) detail = `cloud-init ignores \`${name}\` ${place}. It belongs ${home}: change its indentation.`;
    else if (meant) detail = `cloud-init has no such key ${place}, and ignores it. Write \`${meant}\`.`;
    yield problemAt(key, "A cloud-config key is misspelt or misplaced", detail);
  }
}

function homeOf(name: string): string | undefined {
  if (topLevelKeys.has(name)) return "at the top level";
  if (writeFileKeys.has(name)) return "in an item of `write_files`";
  return userKeys.has(name) ? "in an item of `users`" : undefined;
}

function* checkCommands(root: YamlMap, name: string): Generator<Problem> {
  for (const item of itemsOf(childOf(root, name))) {
    if (item.kind === "list" || isNull(item) || isText(item)) continue;
    const cause =
      item.kind === "map"
        ? "A colon followed by a space makes it a mapping"
        : "YAML reads it as a boolean, a number or a date";
    yield problemAt(
      item,
      `A \`${name}\` item is not a string`,
      `${cause}, so no command of \`${name}\` runs. Put the whole item in quotes.`,
    );
  }
}

/** Modes that someone who writes decimal on purpose means. */
const USUAL_MODES = [
  0o400, 0o440, 0o444, 0o500, 0o550, 0o555, 0o600, 0o640, 0o644, 0o660, 0o664, 0o666, 0o700, 0o744, 0o750, 0o755, 0o770,
  0o775, 0o777,
];

function* checkFile(file: YamlNode, accounts: Record<"users" | "groups", Set<string>>): Generator<Problem> {
  const fields = entriesOf(file);
  yield* unknownKeys(file, writeFileKeys, "in an item of `write_files`");
  if (!fields.has("path"))
    yield problemAt(file, "A `write_files` item has no path", "cloud-init skips it. Add `path`.");

  const mode = fields.get("permissions")?.value;
  if (mode && !isText(mode) && /^[1-9]\d*$/.test(textOf(mode)) && !USUAL_MODES.includes(Number(textOf(mode)))) {
    const detail =
      "Without quotes or a leading zero the number is decimal, so the file gets another mode than it seems to. Put the octal digits in quotes.";
    yield problemAt(mode, "`permissions` is a decimal number", detail);
  }
  const encoding = fields.get("encoding")?.value;
  if (encoding && textOf(encoding) && !fileEncodings.has(textOf(encoding).trim().toLowerCase())) {
    yield problemAt(
      encoding,
      "`encoding` is unknown",
      "The content is written without decoding. Use `b64`, `gzip` or `gz+b64`.",
    );
  }
  const owner = fields.get("owner")?.value;
  const [user = "", group = ""] = textOf(owner)
    .split(":")
    .map((name) => (name.trim() === "root" ? "" : name.trim()));
  const madeLater = accounts.users.has(user) || accounts.users.has(group) || accounts.groups.has(group);
  if (owner && madeLater && !isTrue(fields.get("defer")?.value)) {
    const detail =
      "Files are written before users and groups are made, so this one fails and later ones are not written. Add `defer: true` to the item.";
    yield problemAt(owner, "A file's `owner` does not exist yet", detail);
  }
}
