// The first code to run. The rest of the program sits in a comment, which V8 skips at no cost, and is compiled
// here with a code cache. The build defines these two names.
declare const PACKED_PROGRAM: () => void;
declare const BUILD_ID: string;

// Unlike `require`, this works whatever the "type" of a package.json above the executable.
const fs = process.getBuiltinModule("node:fs");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

/** Each launch runs other functions, so the cache is rewritten by the first few to gather them all. */
const LEARNING_LAUNCHES = 8;

const { XDG_CACHE_HOME, HOME, LOCALAPPDATA } = process.env;
const cacheHome = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && join(HOME, ".cache"));
const cacheDirectory = cacheHome && join(cacheHome, "terraform-provider-frostmoln");
const cacheName = `${BUILD_ID}-${process.version}-${process.arch}`;

/** The cache is machine code in all but name, so nobody else may be able to write it. */
function isPrivate(directory: string): boolean {
  const { uid, mode } = fs.statSync(directory);
  return !process.getuid || (uid === process.getuid() && (mode & 0o077) === 0);
}

/** The first byte counts the launches that have added to it. */
function readCache(directory: string): Buffer | undefined {
  try {
    return isPrivate(directory) ? fs.readFileSync(join(directory, cacheName)) : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(directory: string, launches: number): void {
  const STALE_MS = 7 * 86_400_000;
  try {
    fs.mkdirSync(directory, { recursive: true, mode: 0o700 });
    if (!isPrivate(directory)) return;
    const temporary = join(directory, `${cacheName}.${process.pid}`);
    fs.writeFileSync(temporary, Buffer.concat([Buffer.from([launches]), script.createCachedData()]), { flush: true });
    fs.renameSync(temporary, join(directory, cacheName));
    for (const name of fs.readdirSync(directory)) {
      if (Date.now() - fs.statSync(join(directory, name)).mtimeMs > STALE_MS) fs.rmSync(join(directory, name));
    }
  } catch {
    // Without a cache the provider only starts more slowly.
  }
}

const packed = PACKED_PROGRAM.toString();
const cache = cacheDirectory ? readCache(cacheDirectory) : undefined;
const script = new Script(packed.slice(packed.indexOf("//") + 2, -1), {
  filename: "terraform-provider-frostmoln",
  cachedData: cache?.subarray(1),
});

const launches = script.cachedDataRejected ? 0 : (cache?.[0] ?? 0);
if (cacheDirectory && launches < LEARNING_LAUNCHES && process.argv.length === 2 && process.env.TF_PLUGIN_MAGIC_COOKIE) {
  process.once("exit", () => writeCache(cacheDirectory, launches + 1));
}

const requireBuiltin = (name: string) => {
  const builtin = process.getBuiltinModule(name);
  if (!builtin) throw new Error(`Cannot find module '${name}'`);
  return builtin;
};
script.runInThisContext()(requireBuiltin, "/", "/terraform-provider-frostmoln");
