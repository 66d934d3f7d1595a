import { chownSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { download } from "../../src/ssh/files/download";
import { reach, targetOf } from "../support/sshd-host";
import { SUDO_LOGIN, startBusyBox } from "../support/sshd-others";
import { owned, server } from "../support/sshd-session";

test("a file in root's directory is refused at once, and is read with sudo", async () => {
  const sshd = await server({ user: SUDO_LOGIN });
  const bytes = Buffer.from("a\r\n\0\x03\x04b\n");
  mkdirSync(join(sshd.home, "private"), 0o700);
  writeFileSync(join(sshd.home, "private/token"), bytes, { mode: 0o400 });
  const host = await reach(targetOf(sshd));
  await expect(download(host, "~/private/token", false, 1e6)).rejects.toThrow(/: Permission denied$/);
  expect(await download(host, "~/private/token", true, 0)).toEqual({
    bytes,
    mode: 0o400,
    owner: "root",
    group: "root",
  });
});

test("with BusyBox, an owner that has no name is given by number", async () => {
  const sshd = await owned(startBusyBox());
  writeFileSync(join(sshd.home, "token"), "x", { mode: 0o444 });
  chownSync(join(sshd.home, "token"), 54_321, 0);
  const host = await reach(targetOf(sshd));
  expect(await download(host, "token", false, 0)).toMatchObject({ mode: 0o444, owner: "54321", group: "root" });
  await expect(download(host, "missing", false, 0)).rejects.toThrow("It does not exist");
});
