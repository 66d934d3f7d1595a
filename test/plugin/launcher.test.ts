import { spawnSync } from "node:child_process";
import {
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../src/version";
import { providerExecutable, scratchDirectory } from "../support/terraform";

/** With the cookie set, the cache is used as under Terraform. */
function expectItStarts(env, cwd = undefined) {
  const options = { env: { TF_PLUGIN_MAGIC_COOKIE: "set", ...env }, cwd, encoding: "utf8", timeout: 60_000 };
  expect(spawnSync(process.execPath, [providerExecutable(), "--version"], options)).toMatchObject({
    status: 0,
    stdout: `${version}\n`,
  });
}

function cacheHome() {
  const home = join(scratchDirectory(), "not", "there");
  return { home, directory: join(home, "terraform-provider-frostmoln"), env: { XDG_CACHE_HOME: home } };
}

function oldFile(directory, name, make = (path) => writeFileSync(path, "old")) {
  make(join(directory, name));
  lutimesSync(join(directory, name), 0, 0);
}

test("a sound code cache is used, and a damaged one is replaced", () => {
  const { directory, env } = cacheHome();
  expectItStarts(env);
  const path = join(directory, readdirSync(directory)[0]);
  const launches = () => readFileSync(path)[4];
  expectItStarts(env);
  expect(launches()).toBe(2);
  const sound = readFileSync(path);
  for (const damaged of [Buffer.from(sound).fill(0xff, 200, 20_000), sound.subarray(0, -1), Buffer.alloc(0)]) {
    writeFileSync(path, damaged);
    expectItStarts(env);
    expect(launches()).toBe(1);
  }
});

test("a cache directory that is a link is neither written nor swept", () => {
  const { home, directory, env } = cacheHome();
  const documents = scratchDirectory();
  oldFile(documents, "letter");
  mkdirSync(home, { recursive: true });
  symlinkSync(documents, directory);
  expectItStarts(env);
  expect(readdirSync(documents)).toEqual(["letter"]);
});

test("the sweep takes old files, passes over links and folders, and no cache is read through a link", () => {
  const { directory, env } = cacheHome();
  expectItStarts(env);
  const [name] = readdirSync(directory);
  const other = cacheHome();
  mkdirSync(other.directory, { recursive: true, mode: 0o700 });
  symlinkSync(join(directory, name), join(other.directory, name));
  oldFile(other.directory, "a-dangling", (path) => symlinkSync("nowhere", path));
  oldFile(other.directory, "b-folder", mkdirSync);
  oldFile(other.directory, "c-stale");
  expectItStarts(other.env);
  expect(readdirSync(other.directory).sort()).toEqual([name, "a-dangling", "b-folder"].sort());
  expect(lstatSync(join(other.directory, name)).isFile()).toBe(true);
  expect(readFileSync(join(other.directory, name))[4]).toBe(1);
});

test("a home that cannot be used only means no cache", () => {
  expectItStarts({ HOME: "/proc/none" });
  const cwd = scratchDirectory();
  expectItStarts({ HOME: "relative" }, cwd);
  expect(existsSync(join(cwd, "relative"))).toBe(false);
});
