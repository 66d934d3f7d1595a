// The part of a home where our resources sit among others' data: blocks in a shared file, a tree that is purged, a
// directory and a link. It has a configuration and a model of its own, and meets the same faults as the rest.
import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listing } from "../../support/sshd-host";
import { SHARED } from "./host";
import { check } from "./model";

const NAMES = ["ann", "bob", "cy"];
const PAGES = ["index", "sub/x"];
const RELEASES = ["v1", "v2"];
const BLOCK = /^# BEGIN frostmoln block "(\w+)".*\r?\n([\s\S]*?)^# END frostmoln block "\1"\r?\n/gm;

export function newSharedPaths(host, random) {
  const at = (path: string) => join(host.sshd.home, SHARED, path);
  const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  function put(path: string, text: string, mode = 0o644) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  }
  const copiesOf = (path: string) => {
    const folder = join(host.sshd.home, ".frostmoln/backups", at(path));
    return existsSync(folder) ? Object.values(listing(folder)) : [];
  };
  let serial = 0;
  const newText = (label: string) => `${label} ${++serial}.`;

  const lineEnd = random.pick(["\n", "\r\n"]);
  /** The shared file without our blocks. */
  let theirText = `first${lineEnd}second${random.pick(["", lineEnd])}`;
  /** Lines that others wrote between our markers, and their files in the purged tree, until a copy was seen. */
  const hotfixes = new Set<string>();
  const strays = new Map<string, string>();
  /** All that any plan has listed for a purge. */
  const named = new Set<string>();
  put(at("hosts"), theirText, 0o640);
  put(at("www/kept/upload"), "upload");
  for (const release of RELEASES) put(at(`${release}/f`), release);

  const newBlock = (name: string) => ({ name, content: newText(name), createsFirst: random.chance(0.35) });
  let blocks = host.sftpOnly ? [] : NAMES.slice(0, 2).map(newBlock);
  let pages = { index: newText("page") };
  let directory = { label: "data", mode: "750" };
  let link = { label: "current", target: "v1" };
  const edits = {
    shift() {
      const name = random.pick(NAMES);
      const others = blocks.filter((block) => block.name !== name);
      blocks = others.length < blocks.length ? others : [newBlock(name), ...blocks];
    },
    block() {
      blocks = blocks.map((block) => (random.chance(0.5) ? newBlock(block.name) : block));
    },
    pages() {
      pages = Object.fromEntries(PAGES.filter(() => random.chance(0.6)).map((name) => [name, newText("page")]));
    },
    directory() {
      directory = { label: random.pick(["data", "data", "files"]), mode: random.pick(["700", "750"]) };
    },
    link() {
      link = { label: random.pick(["current", "current", "live"]), target: random.pick(RELEASES) };
    },
  };

  function checkTheirs() {
    const text = read(at("hosts"));
    const rest = text.replace(BLOCK, "");
    // A last line without an end gets one while a block follows it.
    const isSame = rest === theirText || (rest !== text && rest === theirText + lineEnd && !theirText.endsWith("\n"));
    check(isSame, "the rest of a shared file stays", `It holds ${JSON.stringify(text)}.`);
    check((statSync(at("hosts")).mode & 0o7777) === 0o640, "a shared file keeps its mode", "It did not.");
    for (const line of [...hotfixes].filter((one) => !text.includes(one))) {
      check(copiesOf("hosts").join().includes(line), "others' bytes are not lost", `${line} has no copy.`);
      hotfixes.delete(line);
    }
    for (const [path, content] of [...strays].filter(([one]) => !existsSync(at(one)))) {
      check(named.has(at(path)), "a purge removes only what a plan named", `${path} is gone.`);
      check(copiesOf(path).includes(`600 ${content}`), "others' bytes are not lost", `${path} has no copy.`);
      strays.delete(path);
    }
    for (const path of ["www/kept/upload", ...RELEASES.map((release) => `${release}/f`)]) {
      check(existsSync(at(path)), "what is excluded or behind a link stays", `${path} is gone.`);
    }
  }

  return {
    mutate() {
      const kind = random.pick(host.sftpOnly ? ["directory", "link"] : Object.keys(edits));
      edits[kind]();
      return `shared ${kind}`;
    },

    resources() {
      const ssh = { host: host.sshd.host, port: host.wire.address };
      const source = join(host.local, "purged");
      rmSync(source, { recursive: true, force: true });
      mkdirSync(source);
      for (const [name, text] of Object.entries(pages)) put(join(source, name), text);
      const site = { source: `${source}/`, destination: at("www"), purge: true, exclude: ["kept/"], ssh };
      const declare = ({ name, content, createsFirst }) => ({
        ...{ destination: at("hosts"), name, content, ssh },
        on_change: [`cat ${at("hosts")} > ${host.at(`loaded-block-${name}`)}`],
        lifecycle: { create_before_destroy: createsFirst },
      });
      return {
        ...Object.fromEntries(blocks.map((block, index) => [`frostmoln_file_block.b${index}`, declare(block)])),
        "frostmoln_file.purged": host.sftpOnly ? undefined : site,
        [`frostmoln_directory.${directory.label}`]: { destination: at("www/data"), mode: `0${directory.mode}`, ssh },
        [`frostmoln_symlink.${link.label}`]: { destination: at("www/current"), target: `../${link.target}`, ssh },
      };
    },

    notePlan({ changes }) {
      for (const path of changes["frostmoln_file.purged"]?.after?.purged ?? []) named.add(path);
    },

    /** Someone adds a file to the purged tree. It is safe while the provider is at work. */
    addStray() {
      const path = `www/stray-${++serial}`;
      strays.set(path, newText("stray"));
      put(at(path), strays.get(path));
      return `adds ${path}`;
    },

    /** Someone adds a line to the shared file, inside a block or at the end. */
    editSharedFile() {
      const [text, line] = [read(at("hosts")), newText("theirs")];
      if (text.includes("# END") && random.chance(0.4)) {
        hotfixes.add(line);
        writeFileSync(at("hosts"), text.replace("# END", `${line}${lineEnd}# END`));
        return "edits a block";
      }
      const extended = (before: string) => `${before}${before.endsWith("\n") ? "" : lineEnd}${line}${lineEnd}`;
      theirText = extended(theirText);
      writeFileSync(at("hosts"), extended(text));
      return "adds a line";
    },

    checkAlways: checkTheirs,

    checkConverged() {
      const bodies = (text = "") => [...text.matchAll(BLOCK)].map(([, name, body]) => `${name}: ${body}`).sort();
      const wanted = blocks.map(({ name, content }) => `${name}: ${content}${lineEnd}`);
      const found = bodies(read(at("hosts")));
      check(String(found) === String(wanted.toSorted()), "an apply converges", `The blocks are ${found}.`);
      for (const [index, { name }] of blocks.entries()) {
        const isLoaded = bodies(read(host.at(`loaded-block-${name}`))).includes(wanted[index]);
        check(isLoaded, "on_change follows a write", `The service has an old block ${name}.`);
      }
      const { "data/": mode, current: _, "kept/upload": __, ...rest } = listing(at("www"));
      const files = Object.keys(rest).filter((path) => !path.endsWith("/"));
      const isPurged = host.sftpOnly || String(files.sort()) === String(Object.keys(pages).sort());
      check(isPurged, "an apply converges", `The purged tree has ${files}.`);
      check(mode === directory.mode, "an apply converges", `The directory has mode ${mode}.`);
      check(readlinkSync(at("www/current")) === `../${link.target}`, "an apply converges", "The link is old.");
    },

    checkDestroyed() {
      check(read(at("hosts")) === theirText, "what we made we remove", `Left: ${read(at("hosts"))}`);
      const left = Object.keys(listing(at("www"))).filter(
        (path) => !path.startsWith("kept/") && !strays.has(`www/${path}`),
      );
      check(left.length === 0, "what we made we remove", `Left in the purged tree: ${left}`);
    },
  };
}
