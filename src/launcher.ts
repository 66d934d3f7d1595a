// The first code to run. The rest of the program sits in comments, which V8 skips quickly. Each part is compiled
// here when it is first required, with a code cache of its own. The build defines these two names.
declare function PACKED(): { readonly [name: string]: () => void };
declare const BUILD_ID: string;

// Unlike `require`, this works whatever the "type" of a package.json above the executable.
const fs = process.getBuiltinModule("node:fs");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

/** Each launch runs other functions, so a cache is rewritten by the first few to gather them all. */
const LEARNING_LAUNCHES = 8;
const STALE_MS = 30 * 86_400_000;

const { XDG_CACHE_HOME, HOME, LOCALAPPDATA, TF_PLUGIN_MAGIC_COOKIE } = process.env;
const cacheHome = TF_PLUGIN_MAGIC_COOKIE && (XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, ".cache")));
const cacheDirectory = cacheHome && join(cacheHome, "terraform-provider-frostmoln");

/** A cache is machine code in all but name, so nobody else may be able to write it. */
function isPrivate(directory: string): boolean {
  const { uid, mode } = fs.statSync(directory);
  return !process.getuid || (uid === process.getuid() && (mode & 0o077) === 0);
}

/** Its first byte counts the launches that have added to it. */
function readCache(directory: string, name: string): Buffer | undefined {
  try {
    return isPrivate(directory) ? fs.readFileSync(join(directory, name)) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(directory: string, name: string, cache: Buffer): void {
  try {
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    if (!isPrivate(directory)) return;
    const temporary = join(directory, `${name}.${process.pid}`);
    fs.writeFileSync(temporary, cache, { flush: true });
    fs.renameSync(temporary, join(directory, name));
    for (const other of fs.readdirSync(directory)) {
      if (Date.now() - fs.statSync(join(directory, other)).mtimeMs > STALE_MS) fs.rmSync(join(directory, other));
    }
  } catch {
    // Without a cache the provider only starts more slowly.
  }
}

/** Every launch reads the whole file, so all parts but the main one are compressed. */
function sourceOf(name: string, packed: () => void): string {
  const text = packed.toString();
  const comment = text.slice(text.indexOf("//") + 2, -1);
  if (name === "main") return comment;
  return process.getBuiltinModule("node:zlib").inflateSync(Buffer.from(comment, "base64")).toString();
}

function compile(name: string, packed: () => void) {
  const cacheName = `${BUILD_ID}-${process.version}-${process.arch}-${encodeURIComponent(name)}`;
  const cache = cacheDirectory ? readCache(cacheDirectory, cacheName) : undefined;
  const script = new Script(sourceOf(name, packed), { filename: name, cachedData: cache?.subarray(1) });
  const launches = script.cachedDataRejected ? 0 : (cache?.[0] ?? 0);
  if (cacheDirectory && launches < LEARNING_LAUNCHES) {
    const learned = () => Buffer.concat([Buffer.from([launches + 1]), script.createCachedData()]);
    process.once("exit", () => writeCache(cacheDirectory, cacheName, learned()));
  }
  return script;
}

const parts = PACKED();
const loaded = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  const packed = parts[name];
  if (!packed) {
    const builtin = process.getBuiltinModule(name);
    if (builtin) return builtin;
    throw Object.assign(new Error(`Cannot find module '${name}'`), { code: "MODULE_NOT_FOUND" });
  }
  if (!loaded.has(name)) {
    const part = { exports: {} };
    loaded.set(name, part);
    compile(name, packed).runInThisContext()(load, part, part.exports, "/", `/${name}`);
  }
  return loaded.get(name)?.exports;
}

load("main");
