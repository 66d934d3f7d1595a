import { readFields } from "../commands/fields";
import { sha256 } from "./entry";
import type { Details, Findings, RemoteFile, Worker } from "./remote-state";

export interface Batch {
  paths: string[];
  /** Whether a link to anything but a directory stands for what it leads to. */
  follows: boolean;
}

/** A capital letter is a link to that kind, and `l` is a link to nothing. */
const KINDS: Record<string, RemoteFile["kind"]> = { f: "file", d: "directory", o: "other", l: "missing" };

/** Reads the output of `look`, and takes each batch off `asked` as it is answered. */
export function readAnswers(asked: Batch[]) {
  const found = new Map<string, RemoteFile>();
  const stored: Findings["stored"] = new Map();
  let batch: string[] = [];
  let letters = "";
  let targets: string[] = [];
  let realPaths: string[] = [];
  let listing: "wrongMode" | "wrongOwner" = "wrongMode";
  let worker: Worker | undefined;
  let isConsistent = true;
  const note = (path: string | undefined, facts: Partial<RemoteFile>) =>
    Object.assign(found.get(path ?? "") ?? {}, facts);

  function readKinds(text: string) {
    const { paths = [], follows = false } = asked.shift() ?? {};
    // A letter that is lost would pass for a missing file, which we would then take for ours.
    isConsistent &&= text.length === paths.length && /^[-fdolFDO]+$/.test(text);
    [batch, letters] = [paths, text];
    for (const [index, path] of paths.entries()) {
      const letter = text.charAt(index);
      const kind = KINDS[letter.toLowerCase()];
      if (kind) found.set(path, { kind });
      if (!kind || /[fdo]/.test(letter)) continue;
      const link: RemoteFile = {
        kind: "link",
        digest: sha256(targets.shift() ?? ""),
        linksToDirectory: letter === "D",
      };
      if (letter === "D") link.realPath = realPaths.shift()?.match(/^\/.*/s)?.[0] ?? "";
      found.set(path, follows && letter !== "D" ? { kind, followed: true } : link);
    }
    [targets, realPaths] = [[], []];
  }

  function readListing(text: string) {
    const listed = batch.filter((_, index) => /[fd]/i.test(letters.charAt(index)));
    const lines = text.split("\n").slice(0, batch.length === 1 ? listed.length : -1);
    isConsistent &&= lines.length === listed.length;
    listed.forEach((path, index) => {
      const details = parseListing(lines[index] ?? "");
      isConsistent &&= details !== undefined;
      note(path, { details });
    });
  }

  function read(field: string) {
    const [tag, text] = [field[0], field.slice(1)];
    if (tag === "/") note(field, { [listing]: true });
    else if (tag === "M") listing = "wrongMode";
    else if (tag === "O") listing = "wrongOwner";
    else if (tag === "T") targets.push(text.slice(0, -1));
    else if (tag === "P") realPaths.push(text.slice(0, -1));
    else if (tag === "K") readKinds(text);
    else if (tag === "S") readListing(text);
    else if (tag === "R") for (const [index, path] of batch.entries()) note(path, { readOnly: text[index] === "1" });
    else if (tag === "N") stored.set(text, undefined);
    else if (tag === "J") {
      for (const [, name = "", body] of text.matchAll(/^(\S+) (.*)$/gm)) if (stored.has(name)) stored.set(name, body);
    } else if (tag === "W") {
      const end = text.indexOf("\n");
      const [uid = 0, ...gids] = text.slice(0, end).trim().split(" ").map(Number);
      worker = { uid, gids, temporaryDirectory: text.slice(end + 1, -1) };
      isConsistent &&= /^\d+( \d+)*\n\//.test(text);
    } else if (tag === "H") {
      for (const [, digest, path] of text.matchAll(/(?:^|\n)\\?([0-9a-f]{64}) [ *]?([^\n]*)/g)) {
        const file = batch.length === 1 ? batch[0] : path;
        if (found.get(file ?? "")?.kind === "file") note(file, { digest });
        if (batch.length === 1) break;
      }
    }
  }

  const fields = readFields(read);
  return {
    push: fields.push,
    findings(): Findings | undefined {
      fields.checkSize();
      return asked.length === 0 && isConsistent ? { found, stored, worker } : undefined;
    },
  };
}

export function parseListing(line: string): Details | undefined {
  const [, bits, extra, names, uid, gid] = /^[-d](\S{9})(\S?)\s+(\d+)\s+(\d+)\s+(\d+)\s/.exec(line) ?? [];
  if (!bits) return undefined;
  const number = (letters: string, set: RegExp) =>
    [...letters].reduce((sum, letter) => 2 * sum + Number(set.test(letter)), 0);
  const special = number(bits.replace(/..(.)/g, "$1"), /[st]/i);
  const mode = (special << 9) | number(bits, /[a-z]/);
  return { mode, uid: Number(uid), gid: Number(gid), names: Number(names), hasAcl: extra === "+" };
}
