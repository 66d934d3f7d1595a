// What the soak knows of a host from having watched it, and the rules that the host must keep. It reads none of the
// provider's records.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ANCHOR, FILE_PLACES } from "./configuration";
import { LINK_TARGET } from "./host";

const THEIR_DIRECTORIES = { theirs: 0o1777, "theirs/private": 0o700 };
const STORE = ".frostmoln";
const isOurWorkplace = (path) => path.split("/").some((name) => name.startsWith(STORE));
const title = (text) => JSON.stringify(text?.slice(0, 30)) + (text?.length > 30 ? ` (${text.length} bytes)` : "");
const readIfThere = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

export function check(holds, rule, detail) {
  if (!holds) throw new Error(`Broken rule: ${rule}. ${detail}`);
}

export function newModel(host, random) {
  const home = (path) => join(host.sshd.home, path);
  /** Every text that was ever configured for a path, and the secrets among all. */
  const configured = new Map();
  const secrets = new Set();
  /** Others' texts by path, for as long as they are in place, and all that there ever were. */
  const theirs = new Map();
  const theirTexts = new Set();
  /** Paths where someone else put the file: "theirs" must stay, and "either" came while we were at work on the path. */
  const origins = new Map();
  const everTheirs = new Set();
  /** The paths that were configured since the last apply without faults. */
  let inUse = new Set();
  /** By path, the revision that its resource had when someone edited it. */
  const staleRevisions = new Map();
  let serial = 0;

  function putTheirs(path, text = `theirs ${++serial}\n`) {
    writeFileSync(home(path), text, { mode: 0o600 });
    theirs.set(path, text);
    theirTexts.add(text);
    return text;
  }
  for (const [path, mode] of Object.entries(THEIR_DIRECTORIES)) {
    mkdirSync(home(path));
    chmodSync(home(path), mode);
  }
  symlinkSync(LINK_TARGET, home("linked"));
  for (const path of ["theirs/conf", "theirs/private/k", "linked"]) {
    putTheirs(path);
    origins.set(path, "theirs");
  }

  /** SFTP can only write in place request by request, so there a broken link may leave half a file. */
  const mayBeTorn = (path) => host.sftpOnly && path === "linked";
  const copiesOf = (snapshot, path) => {
    const folder = `${STORE}/backups${home(path)}/`;
    return [...snapshot].filter(([name]) => name.startsWith(folder)).map(([, { text }]) => text);
  };

  return {
    configure(files) {
      for (const [path, { text, secret }] of files) {
        configured.set(path, new Set(configured.get(path)).add(text));
        if (secret) secrets.add(text);
        inUse.add(path);
      }
    },

    /** Someone else edits, deletes or adds a file. Gives what they did, or nothing. */
    meddle(files, tf, path = random.pick([...files.keys(), ...files.keys(), ...FILE_PLACES]), onlyEdit = false) {
      const file = files.get(path);
      const exists = existsSync(home(path));
      if (!exists && (onlyEdit || !existsSync(dirname(home(path))))) return undefined;
      const stored = file && tf.attributes(file.address);
      if (exists && stored?.destination === file?.place && stored?.revision) staleRevisions.set(path, stored.revision);
      if (exists && file && !onlyEdit && path !== "linked" && random.chance(0.3)) {
        rmSync(home(path));
        for (const known of [theirs, origins]) known.delete(path);
        return `deletes ${path}`;
      }
      const text = putTheirs(path);
      if (!exists) origins.set(path, inUse.has(path) ? "either" : "theirs");
      // They reload the service too, so only a later on_change brings it back to the configured text.
      if (file && !file.tree) writeFileSync(host.at(`loaded-${path.replaceAll("/", "-")}`), text);
      if (path === ANCHOR) writeFileSync(host.at("restarted"), text);
      return `${exists ? "edits" : "adds"} ${path}`;
    },

    /** What must hold after any apply. `warnings` is undefined if they may have been lost on the way. */
    checkAlways(warnings) {
      const snapshot = host.snapshot();
      for (const path of origins.keys()) everTheirs.add(path);
      for (const [path, { text, mode }] of snapshot) {
        if (path.startsWith(`${STORE}/backups/`) && text !== undefined && !path.endsWith("/partial")) {
          const original = dirname(path).slice(`${STORE}/backups${host.sshd.home}/`.length);
          // What a resource leaves behind in another's file is no longer ours.
          check(
            theirTexts.has(text) || everTheirs.has(original),
            "only others' bytes are copied",
            `${path} holds ${title(text)}.`,
          );
        }
        // An empty directory of ours, which a broken link may leave until the next apply, gives nothing away.
        const isFilled = [...snapshot.keys()].some((other) => other.startsWith(`${path}/`));
        if (path.split("/").at(-1).startsWith(STORE) && isFilled)
          check(!(mode & 0o077), "nothing becomes more open", `${path} is ${mode.toString(8)}.`);
        if (isOurWorkplace(path)) continue;
        const isWhole =
          text === undefined || configured.get(path)?.has(text) || theirTexts.has(text) || mayBeTorn(path);
        check(isWhole, "a file is whole", `${path} holds ${title(text)}.`);
        const limit = THEIR_DIRECTORIES[path] ?? (secrets.has(text) || origins.get(path) === "theirs" ? 0o600 : 0o755);
        check(!(mode & ~limit), "nothing becomes more open", `${path} is ${mode.toString(8)}.`);
      }
      for (const [path, mode] of Object.entries(THEIR_DIRECTORIES)) {
        check(snapshot.get(path)?.mode === mode, "a directory that was there keeps its mode", `${path} does not.`);
      }
      for (const [path, origin] of origins) {
        if (snapshot.has(path)) continue;
        check(origin === "either", "we remove only what we made", `${path} is gone.`);
        origins.delete(path);
      }
      for (const [path, text] of theirs) {
        if (snapshot.get(path)?.text === text) continue;
        check(
          copiesOf(snapshot, path).includes(text),
          "others' bytes are not lost",
          `${title(text)} at ${path} has no copy.`,
        );
        check(
          !warnings || warnings.join().includes(`${home(path)} -> `),
          "a warning says where a copy is",
          `None names ${path}.`,
        );
        theirs.delete(path);
      }
      check(!existsSync(host.at("overlaps")), "commands do not run beside themselves", "Two runs did.");
      return snapshot;
    },

    /** What must hold after an apply without faults. */
    checkConverged(files, tf) {
      const snapshot = host.snapshot();
      for (const [path, file] of files) {
        const { text } = snapshot.get(path) ?? {};
        check(text === file.text, "an apply converges", `${path} holds ${title(text)}, not ${title(file.text)}.`);
        const loaded = host.at(`loaded-${file.place.replaceAll("/", "-")}${path.slice(file.place.length)}`);
        check(
          !file.reloads || readIfThere(loaded) === text,
          "on_change follows a write",
          `The service has an old ${path}.`,
        );
        const revision = tf.attributes(file.address).revision;
        check(revision !== staleRevisions.get(path), "a write changes the revision", `That of ${path} is old.`);
      }
      const isRestarted = host.sftpOnly || readIfThere(host.at("restarted")) === files.get(ANCHOR).text;
      check(isRestarted, "a write triggers its dependents", "The restart saw an old file.");
      checkLeftovers(snapshot, (path) => files.has(path));
      staleRevisions.clear();
      inUse = new Set(files.keys());
    },

    checkDestroyed() {
      const snapshot = host.snapshot();
      checkLeftovers(snapshot, () => false);
      const paths = [...snapshot.keys()];
      for (const path of paths) {
        const holdsFiles = paths.some(
          (other) => other.startsWith(`${path}/`) && snapshot.get(other).text !== undefined,
        );
        const isCopy = path.startsWith(`${STORE}/backups`) || (path === STORE && snapshot.has(`${STORE}/backups`));
        const mayStay = isCopy || holdsFiles || origins.has(path) || path in THEIR_DIRECTORIES;
        check(mayStay, "what we made we remove", `${path} is left after the destroy.`);
      }
      check(host.sftpOnly || existsSync(host.at("destroyed")), "on_destroy runs", "It did not.");
    },
  };

  function checkLeftovers(snapshot, isWanted) {
    for (const [path, { text }] of snapshot) {
      if (path === STORE || path.startsWith(`${STORE}/`)) continue;
      const mayStay = !isOurWorkplace(path) && (text === undefined || isWanted(path) || origins.has(path));
      check(mayStay, "what we made we remove", `${path} is left, with ${title(text)}.`);
    }
  }
}
