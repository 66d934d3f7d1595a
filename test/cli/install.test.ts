import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readInstallFlags } from "../../src/cli/install-flags";
import { sha256 } from "../../src/cli/package-files";
import { platformName } from "../../src/runtime/platform-name";
import { version } from "../../src/version";
import { providerExecutable, scratchDirectory } from "../support/terraform";

function install(HOME, args = [], env = {}, program = providerExecutable()) {
  const options = { env: { HOME, ...env }, cwd: scratchDirectory(), encoding: "utf8", timeout: 60_000 };
  const result = spawnSync(process.execPath, [program, "install", ...args], options);
  return { ...result, paths: result.stdout.match(/(?<=^Installed ).*/gm) };
}

test.each([
  ["--source", "frostmoln", "must be HOST/NAMESPACE/TYPE"],
  ["--source", "../team/frostmoln", "must be HOST/NAMESPACE/TYPE"],
  ["--source", "https://example.com/team/frostmoln", "must be HOST/NAMESPACE/TYPE"],
  ["--source", "example.com/team/terraform-provider-frostmoln", 'cannot start with "terraform-"'],
  ["--as-version", "0.36", "three numbers"],
  ["--as-version", "", "three numbers"],
  ["--platform", "darwin_x64", "such as darwin_arm64"],
  ["--platform", "windows_amd64", "Use the network mirror"],
])("%s %j is refused", (flag, value, message) => {
  expect(() => readInstallFlags([flag, value])).toThrow(message);
});

test("flags are taken as people type them", () => {
  const flags = "--source Example.com:8443/Team/FM --as-version v0.36.2 --platform FreeBSD_arm --platform freebsd_arm";
  expect(readInstallFlags(flags.split(" "))).toMatchObject({
    addresses: ["example.com:8443/team/fm"],
    type: "fm",
    version: "0.36.2",
    platforms: [platformName, "freebsd_arm"],
  });
});

test("the program is stored once for all hosts and platforms, and leftovers of another build go", () => {
  const home = scratchDirectory();
  const folder = (host) => join(home, ".terraform.d/plugins", host, "frostmoln/frostmoln", version, platformName);
  const name = `terraform-provider-frostmoln_v${version}`;
  const folders = ["registry.terraform.io", "registry.opentofu.org"].map(folder);
  expect(install(home).paths).toEqual(folders.map((path) => join(path, name)));

  writeFileSync(join(folders[0], "LICENSE.node"), "");
  const { paths, stdout } = install(home, ["--platform", "freebsd_arm"]);
  expect(paths.map((path) => statSync(path).nlink)).toEqual([4, 4, 4, 4]);
  expect(readdirSync(folders[0])).toEqual(["package.json", "packed-parts", name]);
  expect(stdout).toContain("replaced another build");
});

const versionOf = (program) => spawnSync(program, ["--version"], { env: { PATH: process.env.PATH }, encoding: "utf8" });

test("an installed copy starts through a link, and under a package.json of ES modules", () => {
  const home = scratchDirectory();
  writeFileSync(join(home, "package.json"), '{ "type": "module" }');
  const [program] = install(home).paths;
  const link = join(scratchDirectory(), "provider");
  symlinkSync(program, link);
  for (const path of [program, link]) expect(versionOf(path)).toMatchObject({ status: 0, stdout: `${version}\n` });
});

test("an installed copy installs the same files again", () => {
  const [first] = install(scratchDirectory()).paths;
  const [second] = install(scratchDirectory(), [], {}, first).paths;
  const digests = (program) =>
    readdirSync(dirname(program)).map((name) => [name, sha256(readFileSync(join(dirname(program), name)))]);
  expect(digests(second)).toEqual(digests(first));
});

test.each([
  ["missing", (path) => rmSync(path)],
  ["cut short", (path) => truncateSync(path, 1000)],
  ["from another build", (path) => writeFileSync(path, `${readFileSync(path, "utf8").slice(0, -16)}0123456789abcdef`)],
])("an installed copy whose parts are %s says to install it again", (_, damage) => {
  const [program] = install(scratchDirectory()).paths;
  damage(join(dirname(program), "packed-parts"));
  const stderr = expect.stringMatching(
    /^terraform-provider-frostmoln cannot use the file packed-parts .*install it again\.\n$/,
  );
  expect(versionOf(program)).toMatchObject({ status: 1, stderr });
});

test("the vendor's build is never overwritten", () => {
  const mirror = scratchDirectory();
  const folder = join(mirror, "registry.opentofu.org/frostmoln/frostmoln/0.36.2", platformName);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "terraform-provider-frostmoln_v0.36.2"), "theirs");
  const { status, stderr } = install(mirror, ["--dir", mirror, "--as-version", "0.36.2"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("holds another provider")]);
  expect(readFileSync(join(folder, "terraform-provider-frostmoln_v0.36.2"), "utf8")).toBe("theirs");
  expect(readdirSync(mirror)).toEqual(["registry.opentofu.org"]);
});

test("a folder of the user's that the platform's directory links to loses nothing", () => {
  const [mirror, folder] = [scratchDirectory(), scratchDirectory()];
  const link = join(mirror, "registry.terraform.io/frostmoln/frostmoln", version, platformName);
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(folder, link);
  mkdirSync(join(folder, "photos"));
  const theirs = ["LICENSE", "notes.txt", "photos/a.jpg", "package.json"];
  for (const name of theirs) writeFileSync(join(folder, name), "mine");
  const intact = () => theirs.map((name) => readFileSync(join(folder, name), "utf8")).every((text) => text === "mine");

  const refused = install(mirror, ["--dir", mirror]);
  expect([refused.status, intact()]).toEqual([1, true]);
  expect(refused.stderr).toMatch(/package.json is not from an earlier install/);
  rmSync(join(folder, theirs.pop()));
  for (const _ of ["first", "again"]) {
    const { status, stdout } = install(mirror, ["--dir", mirror]);
    expect([status, intact()]).toEqual([0, true]);
    expect(stdout).toMatch(/also holds other files, such as LICENSE/);
  }
});

test("a home that cannot be used gets a sentence", () => {
  expect(install("/proc/none")).toMatchObject({ status: 1, stderr: expect.stringMatching(/Cannot install.*--dir/) });
});

test("~/.terraform.d is avoided only where it would hide OpenTofu's own directory", () => {
  const home = scratchDirectory();
  const env = { XDG_CONFIG_HOME: join(home, "config") };
  mkdirSync(join(home, "config/opentofu"), { recursive: true });
  writeFileSync(join(home, "config/opentofu/tofurc"), "provider_installation {\r\n}\r\n");
  expect(install(home, [], env).stdout).toMatch(/was not created.*tofurc has a provider_installation block/s);
  expect(existsSync(join(home, ".terraform.d"))).toBe(false);
  expect(install(home, [], { XDG_CONFIG_HOME: home }).paths[0]).toContain(".terraform.d");
  expect(install(home, [], env).paths[0]).toContain(".terraform.d");
});
