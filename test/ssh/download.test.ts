import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chmodSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { download } from "../../src/ssh/files/download";
import { reach, targetOf } from "../support/sshd-host";
import { server } from "../support/sshd-session";

test.each(["a shell", "SFTP"])(
  "through %s, a file comes back byte for byte, and what is no small file is refused",
  async (way) => {
    const sftpOnly = way === "SFTP";
    const sshd = await server({ sftpOnly });
    const at = (name) => join(sshd.home, name);
    writeFileSync(at(".rc"), "echo Welcome");
    const host = await reach(targetOf(sshd));
    const read = (path, waitMs = 0) => download(host, path, false, waitMs);
    const name = "-a $(: > mark) '*'\n";
    const bytes = randomBytes(16 * 2 ** 20);
    writeFileSync(at(name), bytes);
    chmodSync(at(name), 0o2640);
    symlinkSync(name, at("link"));
    const [owner, group] = ["-u", "-g"].map((flag) =>
      String(execFileSync("id", [sftpOnly ? flag : `${flag}n`])).trim(),
    );
    for (const path of [name, "~/link"]) {
      const file = await read(path);
      expect({ ...file, bytes: file.bytes.equals(bytes) }).toEqual({
        bytes: true,
        mode: 0o2640,
        owner,
        group,
      });
    }

    writeFileSync(at("huge"), "");
    truncateSync(at("huge"), bytes.length + 1);
    await expect(read(at("huge"))).rejects.toThrow("over the limit of 16 MiB");
    execFileSync("mkfifo", [at("pipe")]);
    for (const path of ["~", "pipe"]) await expect(read(path, 1e6)).rejects.toThrow("Only a regular file");
    if (!sftpOnly) await expect(read("huge/below", 1e6)).rejects.toThrow("Not a directory");
    await expect(read("later")).rejects.toThrow("It does not exist");
    await expect(read("later", 100)).rejects.toThrow("did not appear within 0.1 s");

    writeFileSync(at("staged"), "");
    setTimeout(() => renameSync(at("staged"), at("later")), 300);
    expect((await read("later", 1e6)).bytes).toHaveLength(0);
  },
);
