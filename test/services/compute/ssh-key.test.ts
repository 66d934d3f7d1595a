import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProcess, PUBLIC_KEY } from "../../support/in-process";
import { editState } from "../../support/managed";

const KEY = "frostmoln_ssh_key.it";
const key = (public_key) => ({ [KEY]: { name: "it", public_key } });

/** A new key, in each form that ssh-keygen writes. */
function generate(...options) {
  const directory = mkdtempSync(join(tmpdir(), "key-"));
  const keygen = (...args) => execFileSync("ssh-keygen", [...args, "-f", join(directory, "id")], { encoding: "utf8" });
  keygen("-q", "-N", "", "-C", "me at home", ...options);
  const line = readFileSync(join(directory, "id.pub"), "utf8");
  const forms = { line, rfc4716: keygen("-e"), fingerprint: keygen("-l") };
  rmSync(directory, { recursive: true });
  return { ...forms, bare: line.split(" ", 2).join(" ") };
}

const [ed25519, ecdsa, rsa] = [["ed25519"], ["ecdsa"], ["rsa", "-b", "1024"]].map((type) => generate("-t", ...type));

test.each([ed25519, ecdsa, rsa])("every form of a key is sent in OpenSSH's, and is no change (%#)", async (own) => {
  const { tf, mock, deploy } = await inProcess();
  const { line, rfc4716, bare } = own;
  const forms = [
    bare,
    `\uFEFF${line.replace("\n", "\r\n")}`,
    `# my laptop\n\n  ${line.replace(" ", "\t")}\n`,
    rfc4716,
    `\uFEFF${rfc4716.replaceAll("\n", "\r\n")}`,
    rfc4716.replace(/^/gm, "  "),
    rfc4716.replace(/Comment.*/, "Subject: me\nComment: a long \\\none"),
  ];
  for (const form of forms) {
    await deploy(key(form));
    const [sent] = await mock.objects("sshKeys");
    expect(sent.publicKey.split(" ", 2).join(" ")).toBe(bare);
    expect(sent.publicKey).not.toMatch(/[\r\n]/);
    expect(own.fingerprint).toContain(sent.fingerprint);
    await tf.configure(key(line)).expectEmptyPlan();
    await tf.destroy();
  }
});

test("a key with options is refused, since it would log in without them", async () => {
  const { tf } = await inProcess();
  const withOptions = `no-pty,command="echo \\"a\\" ${PUBLIC_KEY}" ${ed25519.line}`;
  expect(await tf.configure(key(withOptions)).fails("plan")).toContain("It has options before the key");
});

test("swapping two keys in the form of RFC 4716 replaces the key", async () => {
  const { deploy } = await inProcess();
  await deploy(key(ed25519.rfc4716));
  expect((await deploy(key(generate("-t", "ed25519").rfc4716))).actions).toEqual({ [KEY]: "replace" });
});

test("text that is no public key fails the plan of a create or a replacement, with its cause", async () => {
  const { tf, deploy } = await inProcess();
  const mistakes = [
    ["", "It is empty"],
    ["~/.ssh/id_ed25519.pub", "not its path"],
    ["my key", "not a public key"],
    [rsa.fingerprint, "fingerprint"],
    [rsa.bare.slice(0, -8), "cut short"],
    [rsa.bare.replace(/.{80}/, "$&\n"), "broken over several lines"],
    [rsa.rfc4716.slice(0, -40), "cut short"],
    [rsa.bare.split(" ")[1], "lacks the type"],
    [rsa.bare.replace("ssh-rsa", "ssh-ed25519"), "is of the type ssh-rsa"],
    [ed25519.line + rsa.line, "2 keys"],
    [ed25519.rfc4716 + rsa.rfc4716, "2 keys"],
    ["-----BEGIN PUBLIC KEY-----\nMCow\n-----END PUBLIC KEY-----\n", "ssh-keygen -i -m PKCS8"],
    ["PuTTY-User-Key-File-3: ssh-ed25519\n", "holds a private key"],
  ];
  for (const [text, cause] of mistakes) expect(await tf.configure(key(text)).fails("plan")).toContain(cause);
  await deploy(key(ed25519.line));
  for (const [text, cause] of mistakes) expect(await tf.configure(key(text)).fails("plan")).toContain(cause);
});

test("stored text that is no key still plans, and is destroyed", async () => {
  const { tf, deploy } = await inProcess();
  await deploy(key(PUBLIC_KEY));
  editState(tf, KEY, { public_key: "my key" });
  await tf.configure(key("my key")).expectEmptyPlan();
  await tf.destroy();
});
