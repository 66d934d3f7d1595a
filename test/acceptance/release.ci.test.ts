// Only in CI: it needs gpg and OpenTofu, and a Node that is not linked against a shared libnode.
// The tests share one release: this machine's zip is built with no network, and the others from downloaded stand-ins.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { sandboxEnvironment } from "../../scripts/sandbox";
import { platformName } from "../../src/runtime/platform-name";
import { version } from "../../src/version";
import { codeBlock } from "../docs/code-blocks";
import { cloud, instance } from "../support/cloud";
import { checksumLine, nodeSite, releaseSite } from "../support/release-servers";
import { startSshd } from "../support/sshd";
import { standInNodes } from "../support/stand-in-node";
import { providerExecutable, scratchDirectory, WITH_TLS, workspace } from "../support/terraform";
import { run } from "./installed";

const PLATFORMS = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"];
const OTHERS = PLATFORMS.filter((platform) => platform !== platformName);
const NO_NETWORK = "http://127.0.0.1:1";
const PROGRAM = `${EXECUTABLE}_v${version}`;
const named = (end) => `${EXECUTABLE}_${version}_${end}`;

const directory = scratchDirectory();
const read = (name, from = directory) => readFileSync(join(from, name));
const GNUPGHOME = scratchDirectory();
const gpg = (...args) => run("gpg", ["--homedir", GNUPGHOME, "--batch", "--passphrase", "", ...args]);
const signer = {};
let builtOffline;
let nodes;
let site;

async function throwawayKey(name) {
  await gpg("--quick-generate-key", name, "rsa2048", "sign");
  return gpg("--armor", "--export", name);
}

const release = (output, env) =>
  run(join(ROOT, "node_modules/.bin/tsx"), ["scripts/release.ts", output, dirname(providerExecutable())], {
    cwd: ROOT,
    env: { PATH: process.env.PATH, GNUPGHOME, NODEJS_ORG_MIRROR: nodes?.url ?? NO_NETWORK, ...env },
  });

/** Unpacks as Terraform does, with the zip's own modes. */
async function unzipped(platform, from = directory) {
  const folder = scratchDirectory();
  await run("unzip", ["-q", join(from, named(`${platform}.zip`)), "-d", folder]);
  return folder;
}

/** With the CLI configuration that the guide gives a team. */
function useMirror(tf) {
  const documented = codeBlock("docs/guides/installing.md", "network_mirror");
  writeFileSync(tf.env.TF_CLI_CONFIG_FILE, documented.replace(/https:[^"]+/, `https://${site.host}/files/`));
  // Should the mirror not cover the provider, this keeps the CLI from asking a public registry.
  tf.env.HTTPS_PROXY = NO_NETWORK;
  tf.env.SSL_CERT_FILE = site.certificate;
}

beforeAll(async () => {
  await release(directory, { NODEJS_ORG_MIRROR: NO_NETWORK });
  builtOffline = readdirSync(directory).filter((name) => name.endsWith(".zip"));
  nodes = await nodeSite(standInNodes());
  signer.publicKey = await throwawayKey("release-key");
  await release(directory, { PLATFORMS: OTHERS.join(" "), GPG_KEY: "release-key" });
  site = await releaseSite(directory, signer);
}, 400_000);
afterAll(() => run("gpgconf", ["--homedir", GNUPGHOME, "--kill", "gpg-agent"]));

test("one file has the checksums of all the zips, and each zip has its own platform's Node", () => {
  const listed = [...PLATFORMS.map((platform) => named(`${platform}.zip`)), named("manifest.json")];
  expect(String(read(named("SHA256SUMS")))).toBe(listed.map((name) => checksumLine(name, read(name))).join(""));
  const windows = unzipSync(read(named("windows_amd64.zip")));
  expect(Object.keys(windows)).toEqual([`${PROGRAM}.exe`, "LICENSE", "LICENSE.node", "THIRD-PARTY-NOTICES.txt"]);
  expect(String(Buffer.from(windows["LICENSE.node"]))).toContain("win-x64");
  expect(Buffer.from(windows[`${PROGRAM}.exe`]).includes("function PACKED()")).toBe(true);
});

test("a macOS executable ends in a signature that has the hash of every page before it", () => {
  const file = Buffer.from(unzipSync(read(named("darwin_arm64.zip")))[PROGRAM]);
  const lastCommand = 32 + file.readUInt32LE(20) - 16;
  const [command, , start, size] = [0, 4, 8, 12].map((at) => file.readUInt32LE(lastCommand + at));
  expect([command, start + size]).toEqual([0x1d, file.length]);
  const codeDirectory = file.subarray(start + file.readUInt32BE(start + 16));
  const hashes = [];
  for (let at = 0; at < start; at += 4096) {
    hashes.push(
      createHash("sha256")
        .update(file.subarray(at, Math.min(at + 4096, start)))
        .digest("hex"),
    );
  }
  expect(codeDirectory.subarray(codeDirectory.readUInt32BE(16)).toString("hex")).toBe(hashes.join(""));
});

test("another build gives the same bytes, in another time zone and directory", async () => {
  const again = scratchDirectory();
  await release(again, { PLATFORMS: OTHERS.join(" "), TZ: "Asia/Tokyo", TMPDIR: scratchDirectory() });
  for (const name of OTHERS.map((platform) => named(`${platform}.zip`))) {
    expect(checksumLine(name, read(name, again))).toBe(checksumLine(name, read(name)));
  }
  expect(existsSync(join(again, named("SHA256SUMS.sig")))).toBe(false);
});

test("a Node that does not match its checksum stops the release", async () => {
  const tampered = await nodeSite(standInNodes());
  tampered.files[`node-${process.version}-darwin-x64.tar.gz`][100] ^= 1;
  const output = scratchDirectory();
  await expect(release(output, { NODEJS_ORG_MIRROR: tampered.url })).rejects.toThrow("match its published checksum");
  expect(readdirSync(output)).toEqual([]);
});

test("with no network, it builds this machine's zip", () => {
  expect(builtOffline).toEqual([named(`${platformName}.zip`)]);
});

test.each([
  ["default", "terraform.lock.hcl"],
  ["tofu", "opentofu.lock.hcl"],
])("%s installs from the mirror, and its lock file also fits the npm package", async (cli, lockFile) => {
  const tf = workspace({ cli });
  useMirror(tf);
  tf.configure(instance());
  tf.write(".terraform.lock.hcl", read(lockFile));
  expect((await tf.ok("init", "-lockfile=readonly")).text).toContain(`v${version} (verified checksum)`);
  await tf.ok("validate");

  rmSync(join(tf.dir, ".terraform"), { recursive: true });
  delete tf.env.TF_CLI_CONFIG_FILE;
  await run(providerExecutable(), ["install"], { env: tf.env });
  await tf.ok("init");
  expect(read(".terraform.lock.hcl", tf.dir).toString()).toContain(read(lockFile).toString());
});

test("the hashes that Terraform computes for the other platforms are in the lock file", async () => {
  const tf = workspace({ env: { SSL_CERT_FILE: site.certificate } });
  const platforms = OTHERS.map((platform) => `-platform=${platform}`);
  await tf.ok("providers", "lock", `-net-mirror=https://${site.host}/files/`, ...platforms);
  const computed = String(read(".terraform.lock.hcl", tf.dir)).match(/h1:[^"]+/g);
  expect(computed).toHaveLength(OTHERS.length);
  for (const hash of computed) expect(String(read("terraform.lock.hcl"))).toContain(hash);
});

test("Terraform installs from a registry, and only with the key that signed", async () => {
  const tf = workspace({ env: { SSL_CERT_FILE: site.certificate } });
  delete tf.env.TF_CLI_CONFIG_FILE;
  const source = `${site.host}/team/frostmoln`;
  tf.write("versions.tf", `terraform {\nrequired_providers {\nfrostmoln = { source = "${source}" }\n}\n}\n`);
  const { publicKey } = signer;
  signer.publicKey = await throwawayKey("another-key");
  expect(await tf.fails("init")).toMatch(/unknown issuer|signature/);
  signer.publicKey = publicKey;
  expect((await tf.ok("init")).text).toContain("self-signed, key ID");
});

test("the zip installs itself once, fits the lock file, and runs the demo with no Node on PATH", async () => {
  const { tf, mock } = await cloud();
  const sshd = await startSshd();
  onTestFinished(sshd.stop);
  delete tf.env.TF_CLI_CONFIG_FILE;
  Object.assign(tf.env, WITH_TLS, { PATH: scratchDirectory() });
  const executable = join(await unzipped(platformName), PROGRAM);
  const install = (...args) => run(executable, ["install", ...args], { env: tf.env });
  await expect(install("--platform", "darwin_arm64")).rejects.toThrow("Use the network mirror");
  expect(statSync(/^Installed (.*)/.exec(await install())[1]).nlink).toBe(2);

  tf.copy("examples/demo");
  tf.write(".terraform.lock.hcl", read("terraform.lock.hcl"));
  const leader = { host: sshd.host, port: sshd.port, user: sshd.user, private_key_path: sshd.key.path };
  tf.write("terraform.tfvars.json", JSON.stringify({ public_key: sshd.key.publicKey, leader }));
  await tf.ok("init", "-lockfile=readonly");
  await tf.apply();
  expect(await mock.objects("instances")).toHaveLength(3);
  await tf.expectEmptyPlan();
  await tf.destroy();
});

test("where glibc's loader is missing, Terraform shows a sentence", async () => {
  const tf = workspace();
  // This machine has no loader for the other architecture, as Alpine has none for its own.
  sandboxEnvironment(tf.home, { "frostmoln/frostmoln": await unzipped(OTHERS.find((one) => /^linux/.test(one))) });
  tf.configure(instance());
  expect(await tf.fails("validate")).toMatch(/needs glibc.*install Node and the npm package/);
});
