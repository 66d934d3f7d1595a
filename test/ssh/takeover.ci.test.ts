import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Claims } from "../../src/ssh/files/claims";
import { findDrift } from "../../src/ssh/files/drift";
import { remove } from "../../src/ssh/files/remove";
import { bytesSource } from "../../src/ssh/files/source";
import { sync } from "../../src/ssh/files/sync";
import { type Sshd, startSftpOnly, startSshd } from "../support/sshd";
import { copy, folder, listing, reach, targetOf } from "../support/sshd-host";
import { PLAIN_LOGIN, SUDO_LOGIN } from "../support/sshd-others";

const run = (program: string, ...args: string[]) => String(execFileSync(program, args, { stdio: "pipe" })).trim();
const describeFile = (path: string) => `${run("stat", "-c", "%U:%G %a", path)} ${readFileSync(path)}`;

async function setUp(starting: Promise<Sshd>) {
  const sshd = await starting;
  onTestFinished(sshd.stop);
  const host = await reach(targetOf(sshd));
  const write = (destination: string, options = {}, mode = 0o644, text = "new") =>
    sync(host, { source: bytesSource(Buffer.from(text), mode), destination, previous: [], sudo: false, ...options });
  const old = (directory: string, name: string, owner: string, mode: number) => {
    const path = join(directory, name);
    writeFileSync(path, "old");
    run("chown", owner, path);
    chmodSync(path, mode);
    return path;
  };
  return { sshd, host, write, old };
}

test("the owner, the ACL and the attributes stay, but a mode drops the ACL and a secret keeps nothing", async () => {
  const { sshd, write, old } = await setUp(startSshd({ user: SUDO_LOGIN }));
  const paths = ["plain", "mode", "same", "group", "secret"].map((name) =>
    old(sshd.home, name, `${PLAIN_LOGIN}:daemon`, 0o600),
  );
  for (const path of paths) {
    run("setfacl", "-m", "u:nobody:rw", path);
    run("setfattr", "-n", "user.origin", "-v", "kept", path);
  }
  const [plain, mode, same, group, secret] = paths;
  const { entries } = await write(plain, { sudo: true });
  await write(plain, { sudo: true, previous: entries }, 0o644, "newer");
  await write(mode, { sudo: true, modeIsSet: true }, 0o640);
  await write(same, { sudo: true, modeIsSet: true }, 0o660, "old");
  await write(group, { sudo: true, group: "bin" });
  await write(secret, { sudo: true, secret: { unchanged: false } }, 0o600);
  const extras = (path: string) =>
    (run("getfacl", "-c", path) + run("getfattr", "-d", path)).match(/nobody:rw-$|kept/gm) ?? [];
  expect(paths.map((path) => [describeFile(path), ...extras(path)].join(" "))).toEqual([
    `${PLAIN_LOGIN}:daemon 660 newer nobody:rw- kept`,
    `${PLAIN_LOGIN}:daemon 640 new kept`,
    `${PLAIN_LOGIN}:daemon 660 old kept`,
    `${PLAIN_LOGIN}:bin 660 new nobody:rw- kept`,
    "root:root 600 new",
  ]);
});

test.each([
  ["a shell", startSshd],
  ["SFTP", startSftpOnly],
])("where a rename cannot work, or would lose the owner, a file is written in place through %s", async (_, start) => {
  const { sshd, host, write, old } = await setUp(start({ user: PLAIN_LOGIN }));
  const etc = join(sshd.directory, "etc");
  mkdirSync(etc);
  const mine = `${PLAIN_LOGIN}:${PLAIN_LOGIN}`;
  const paths = [
    old(etc, "own", mine, 0o640),
    old(etc, "read-only", mine, 0o444),
    old(etc, "secret", mine, 0o644),
    old(sshd.home, "shared", `root:${PLAIN_LOGIN}`, 0o664),
  ];
  const inodes = () => paths.map((path) => statSync(path).ino);
  const before = inodes();
  await copy(host, `${folder(sshd.directory, { own: "new", "read-only": "new" })}/`, etc);
  await write(paths[2], { secret: { unchanged: false } }, 0o600);
  const { entries } = await write(paths[3]);
  expect(paths.map(describeFile)).toEqual([
    `${mine} 640 new`,
    `${mine} 444 new`,
    `${mine} 600 new`,
    `root:${PLAIN_LOGIN} 664 new`,
  ]);
  expect([inodes(), listing(sshd.tmp), await findDrift(host, entries, { sudo: false })]).toEqual([before, {}, []]);
  await expect(write(join(etc, "absent"))).rejects.toThrow(
    new RegExp(`^(Cannot write in )?${etc}: Permission denied$`),
  );
});

test("another's file that can only be replaced is named, and its group's rights go to no other group", async () => {
  const { sshd, write, old } = await setUp(startSshd({ user: PLAIN_LOGIN }));
  const path = old(sshd.home, "theirs", "root:daemon", 0o640);
  expect((await write(path)).losses).toEqual([expect.stringContaining("could not keep its owner or group")]);
  expect(describeFile(path)).toBe(`${PLAIN_LOGIN}:${PLAIN_LOGIN} 600 new`);
});

/** Gives each session of the server a mount of its own, which the rest of the machine does not see. */
function mountInSessions(sshd: Sshd, from: string, onto: string) {
  const mounted = `mount --bind ${from} ${onto} && exec sh -c "$SSH_ORIGINAL_COMMAND"`;
  writeFileSync(join(sshd.home, ".rc"), `exec unshare --mount sh -c '${mounted}'`);
}

test("a file that is a mount point is written in place, and the others beside it are renamed", async () => {
  const { sshd, host } = await setUp(startSshd());
  const [outside, there] = [folder(sshd.directory, { hosts: "old" }), folder(sshd.home, { hosts: "covered" })];
  mountInSessions(sshd, join(outside, "hosts"), join(there, "hosts"));
  await copy(host, `${folder(sshd.directory, { hosts: "new", "sub/f": "1", z: "2" })}/`, there);
  expect([listing(outside), listing(there), listing(sshd.tmp)]).toEqual([
    { hosts: "644 new" },
    { hosts: "644 covered", "sub/": "755", "sub/f": "644 1", z: "644 2" },
    {},
  ]);
});

test("a file that moves to a clone with the same host key is removed from the first host", async () => {
  const first = await setUp(startSshd());
  const clone = await setUp(startSshd({ config: [`HostKey "${first.sshd.hostKeys[0].path}"`], hostKeys: [] }));
  expect(clone.host.fingerprint).toBe(first.host.fingerprint);
  const [there, disk] = [folder(first.sshd.home), folder(clone.sshd.home)];
  mountInSessions(clone.sshd, disk, there);
  const { entries } = await first.write(join(there, "conf"));
  const claims = new Claims();
  claims.add({ host: clone.host, sudo: false }, "new", (await clone.write(join(there, "conf"))).entries);
  await remove(first.host, entries, { sudo: false, claims });
  expect([listing(there), listing(disk)]).toEqual([{}, { conf: "644 new" }]);
});
