// The first code to run. The rest of the program is packed as text, in parts. Each part is compiled here when it is
// first required, with a code cache of its own. The build defines the declared names.
import { messageOf } from "./runtime/errors";
import { makeDirectory } from "./runtime/make-directory";
import { PACKED_NAME, readPackedApart, splitProgram } from "./runtime/packed";

type Place = readonly [start: number, end: number];

declare function PACKED(): void;
/** Where each part is in the packed text. */
declare const PLACES: { readonly [part: string]: Place };
/** A hash of the parts. The packed text ends with it, which shows that the text is whole and from this build. */
declare const BUILD_ID: string;

const { XDG_CACHE_HOME, HOME, LOCALAPPDATA, TF_PLUGIN_MAGIC_COOKIE } = process.env;

function refuseToStart(reason: string): never {
  // Terraform shows the first line of a plugin's stdout, and hides its stderr.
  console[TF_PLUGIN_MAGIC_COOKIE ? "log" : "error"](`terraform-provider-frostmoln ${reason}`);
  process.exit(1);
}

if (!process.getBuiltinModule || /^v20\.1[6-8]\./.test(process.version)) {
  refuseToStart(
    `needs Node 20.19, 22.3 or later, but ${process.execPath} is ${process.version}: put a newer one first on PATH, or use the standalone zip.`,
  );
}

// Unlike `require`, this works whatever the "type" of a package.json above the executable.
const fs = process.getBuiltinModule("node:fs");
const { isAbsolute, join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");
const { crc32, inflateSync } = process.getBuiltinModule("node:zlib");

/** Each launch runs other functions, so a cache is rewritten by the first few to gather them all. */
const LEARNING_LAUNCHES = 8;
const STALE_MS = 30 * 86_400_000;
/** A cache file starts with a checksum of the rest, and then the number of launches that have added to it. */
const [LAUNCHES_AT, CODE_AT] = [4, 8];

// A relative path would put the cache into the user's project.
const cacheHome = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && join(HOME, ".cache")].find((path) => path && isAbsolute(path));
const cacheDirectory = TF_PLUGIN_MAGIC_COOKIE && cacheHome && join(cacheHome, "terraform-provider-frostmoln");

/** A cache is machine code in all but name, so nobody else may be able to write it, or to point it elsewhere. */
function isPrivate(directory: string): boolean {
  const stats = fs.lstatSync(directory);
  return stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o077) === 0));
}

/** V8 does not check the code in a cache, and crashes on damage. A file that fails here is replaced at exit. */
function readCache(directory: string, name: string): Buffer | undefined {
  try {
    const path = join(directory, name);
    if (!isPrivate(directory) || !fs.lstatSync(path).isFile()) return undefined;
    const cache = fs.readFileSync(path);
    return cache.length > CODE_AT && cache.readUInt32LE() === crc32(cache.subarray(LAUNCHES_AT)) ? cache : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(directory: string, name: string, launches: number, script: InstanceType<typeof Script>): void {
  try {
    makeDirectory(directory, 0o700);
    if (!isPrivate(directory)) return;
    for (const other of fs.readdirSync(directory)) {
      const stats = fs.lstatSync(join(directory, other), { throwIfNoEntry: false });
      if (stats?.isFile() && Date.now() - stats.mtimeMs > STALE_MS) fs.rmSync(join(directory, other), { force: true });
    }
    const cache = Buffer.concat([Buffer.alloc(CODE_AT), script.createCachedData()]);
    cache[LAUNCHES_AT] = launches;
    cache.writeUInt32LE(crc32(cache.subarray(LAUNCHES_AT)));
    const temporary = join(directory, `${name}.${process.pid}`);
    try {
      fs.writeFileSync(temporary, cache, { flag: "wx" });
      fs.renameSync(temporary, join(directory, name));
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  } catch {
    // Without a cache the provider only starts more slowly.
  }
}

function readPacked(): string {
  try {
    const text = splitProgram(PACKED.toString()).packed || readPackedApart();
    if (!text.endsWith(BUILD_ID)) throw new Error("it is cut short, or from another build");
    return text;
  } catch (error) {
    return refuseToStart(`cannot use the file ${PACKED_NAME} beside it (${messageOf(error)}): install it again.`);
  }
}

const packed = readPacked();

/** Every launch reads all the parts, so all but the main one are compressed. */
function sourceOf(name: string, place: Place): string {
  const text = packed.slice(...place);
  return name === "main" ? text : inflateSync(Buffer.from(text, "base64")).toString();
}

function compile(name: string, place: Place) {
  const cacheName = `${BUILD_ID}-${process.version}-${process.arch}-${encodeURIComponent(name)}`;
  const cache = cacheDirectory ? readCache(cacheDirectory, cacheName) : undefined;
  const script = new Script(sourceOf(name, place), { filename: name, cachedData: cache?.subarray(CODE_AT) });
  const launches = script.cachedDataRejected ? 0 : (cache?.[LAUNCHES_AT] ?? 0);
  if (cacheDirectory && launches < LEARNING_LAUNCHES) {
    process.once("exit", () => writeCache(cacheDirectory, cacheName, launches + 1, script));
  }
  return script;
}

const loaded = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  const place = PLACES[name];
  if (!place) {
    const builtin = process.getBuiltinModule(name);
    if (builtin) return builtin;
    throw Object.assign(new Error(`Cannot find module '${name}'`), { code: "MODULE_NOT_FOUND" });
  }
  if (!loaded.has(name)) {
    const part = { exports: {} };
    loaded.set(name, part);
    compile(name, place).runInThisContext()(load, part, part.exports, "/", `/${name}`);
  }
  return loaded.get(name)?.exports;
}

load("main");
