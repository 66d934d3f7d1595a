// A user's configuration, and the edits that a user makes to it.
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ref } from "../../support/in-process/configuration";

export const FILE_PLACES = ["etc/app/a", "etc/app/b", "etc/c", "srv/one/extra", "theirs/conf", "theirs/new", "linked"];
const TREE_PLACES = ["srv/one", "srv/two", "theirs"];
const TREE_FILES = ["index", "extra", "sub/x", "sub/y", "private/k"];
const PEOPLE = ["ann", "bob", "cy", "di"];
/** Always there, so that state always knows the host's key. */
export const ANCHOR = "anchor";

export function newConfiguration(host, random) {
  let serial = 0;
  /** No two texts are alike. Some are large enough to fill a disk, and to take several packets. */
  const newText = (label) =>
    `${label} ${++serial}\n${random.chance(0.25) ? `${serial} `.repeat(4000 + random.below(12_000)) : ""}`;
  const withOptions = (file) => ({
    ...file,
    createsFirst: random.chance(0.35),
    validates: !host.sftpOnly && random.chance(0.5),
    reloads: !host.sftpOnly && random.chance(0.5),
  });
  const keyTexts = Object.fromEntries(PEOPLE.map((name) => [name, newText(`key of ${name}`)]));
  const keyOptions = withOptions({ secret: random.chance(0.3) });
  let wanted = {
    files: { [ANCHOR]: { ...withOptions({ place: ANCHOR, text: newText(ANCHOR) }), createsFirst: false } },
    people: PEOPLE.slice(0, 3),
    runs: 1,
  };

  const allFiles = ({ files, people } = wanted) => ({
    ...files,
    ...Object.fromEntries(
      people.map((name, index) => [
        `key${index}`,
        { ...keyOptions, place: `keys/${name}`, text: keyTexts[name], version: 1 },
      ]),
    ),
  });
  const pathsOf = (file) =>
    file.tree
      ? Object.entries(file.tree).map(([name, text]) => [`${file.place}/${name}`, text])
      : [[file.place, file.text]];
  const others = (next) => Object.keys(next.files).filter((name) => name !== ANCHOR);
  const placesFor = (file) => (file.tree ? TREE_PLACES : FILE_PLACES);

  /** Each changes a copy, and gives false if it has nothing to work on. */
  const edits = {
    add(next) {
      if (others(next).length >= 4) return false;
      const kind = random.pick(["file", "secret", "tree"]);
      const tree = () =>
        Object.fromEntries(TREE_FILES.filter(() => random.chance(0.5)).map((name) => [name, newText("page")]));
      const content =
        kind === "tree"
          ? { tree: tree(), source: `tree${++serial}` }
          : { text: newText(kind), secret: kind === "secret", version: 1 };
      next.files[`f${++serial}`] = withOptions({ ...content, place: random.pick(placesFor(content)) });
    },
    edit(next) {
      const file = next.files[random.pick(Object.keys(next.files))];
      if (!file.tree)
        return void Object.assign(file, { text: newText(file.secret ? "secret" : "file"), version: ++serial });
      for (const name of TREE_FILES) {
        if (random.chance(0.3)) file.tree[name] = newText("page");
        else if (random.chance(0.25)) delete file.tree[name];
      }
    },
    move(next, name) {
      next.files[name].place = random.pick(placesFor(next.files[name]));
    },
    swap(next, name) {
      const [one, kind] = [next.files[name], Boolean(next.files[name].tree)];
      const other = random.pick(
        others(next)
          .map((each) => next.files[each])
          .filter((file) => file !== one && Boolean(file.tree) === kind),
      );
      if (!other) return false;
      [one.place, other.place] = [other.place, one.place];
    },
    rename(next, name) {
      next.files[`f${++serial}`] = next.files[name];
      delete next.files[name];
    },
    remove(next, name) {
      delete next.files[name];
    },
    replace(_, name) {
      configuration.replace.push(`frostmoln_file.${name}`);
    },
    shift(next) {
      const person = random.pick(PEOPLE);
      next.people = PEOPLE.filter((name) => next.people.includes(name) !== (name === person));
    },
    rerun(next) {
      if (host.sftpOnly) return false;
      next.runs++;
    },
  };

  function declare(file) {
    const { place, text, tree, source, secret, version } = file;
    const content = tree
      ? { source: `${join(host.local, source)}/` }
      : secret
        ? { content_wo: text, content_wo_version: version }
        : { content: text };
    // A service that reads its files when it is reloaded.
    const loaded = host.at(`loaded-${place.replaceAll("/", "-")}`);
    const reload = [
      host.gate("on_change"),
      tree ? `rm -rf ${loaded}; cp -R ${place} ${loaded}` : `cat ${place} > ${loaded}`,
    ];
    return {
      ...content,
      destination: place,
      follow_links: place === "linked" || null,
      validate: file.validates ? host.gate("validate", "%s") : null,
      on_change: file.reloads ? reload : null,
      lifecycle: { create_before_destroy: file.createsFirst },
    };
  }

  /** A checkout under umask 002. */
  function checkOut({ tree, source }) {
    const root = join(host.local, source);
    rmSync(root, { recursive: true, force: true });
    for (const directory of ["", "empty"]) mkdirSync(join(root, directory));
    for (const [name, text] of Object.entries(tree)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
      chmodSync(join(root, name), 0o664);
      chmodSync(dirname(join(root, name)), 0o775);
    }
  }

  const configuration = {
    /** The addresses for the next apply's -replace. */
    replace: [],
    /** Makes one edit that leaves no two resources at one path, and gives its name. */
    mutate() {
      for (;;) {
        const next = structuredClone(wanted);
        const kind = random.pick([...Object.keys(edits), "add", "edit", "edit", "shift", "swap"]);
        const name = random.pick(others(next));
        if ((edits[kind].length > 1 && !name) || edits[kind](next, name) === false) continue;
        const paths = Object.values(allFiles(next)).flatMap((file) => [
          ...pathsOf(file).map(([path]) => path),
          ...(file.tree ? [file.place] : []),
        ]);
        if (new Set(paths).size < paths.length) continue;
        wanted = next;
        return `${kind}${edits[kind].length > 1 ? ` ${name}` : ""}`;
      }
    },
    /** What the host should hold, by path. */
    files: () =>
      new Map(
        Object.entries(allFiles()).flatMap(([name, file]) =>
          pathsOf(file).map(([path, text]) => [path, { ...file, text, address: `frostmoln_file.${name}` }]),
        ),
      ),
    describe: () =>
      Object.entries(allFiles())
        .map(
          ([name, { place, secret, tree, createsFirst }]) =>
            `${name}:${place}${secret ? "(secret)" : ""}${tree ? `{${Object.keys(tree)}}` : ""}${createsFirst ? "(cbd)" : ""}`,
        )
        .join(" "),
    blocks() {
      const ssh = { host: host.sshd.host, port: host.wire.address };
      for (const file of Object.values(wanted.files)) if (file.tree) checkOut(file);
      const lock = host.at("lock");
      const restart = {
        inline: [
          `trap 'rm -f ${lock}' EXIT; trap 'exit 1' TERM`,
          `[ ! -f ${lock} ] || echo >> ${host.at("overlaps")}; : > ${lock}`,
          host.gate("command"),
          `cat ${ANCHOR} > ${host.at("restarted")}`,
        ],
        on_destroy: [`: > ${host.at("destroyed")}`],
        triggers: { runs: String(wanted.runs), anchor: ref(`frostmoln_file.${ANCHOR}.revision`) },
      };
      return Object.fromEntries([
        ...Object.entries(allFiles()).map(([name, file]) => [`frostmoln_file.${name}`, { ...declare(file), ssh }]),
        ...(host.sftpOnly ? [] : [["frostmoln_remote_exec.restart", { ...restart, ssh }]]),
      ]);
    },
  };
  return configuration;
}
