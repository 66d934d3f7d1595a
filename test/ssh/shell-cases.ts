// What a shell that stays open must do on every kind of server.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { execute } from "../../src/ssh/commands/execute";
import { reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { owned } from "../support/sshd-session";

export function shellCases(start, { sudo = false, sudoPassword = "" } = {}) {
  let sshd;
  let host;
  beforeAll(async () => {
    sshd = await start();
    host = await reach(targetOf(sshd, { sudoPassword }));
  });
  afterAll(() => sshd.stop());

  async function shared(lines, { bytes = undefined, on = host, ...more } = {}) {
    const chunks = [];
    const input =
      bytes &&
      async function* () {
        yield bytes;
      };
    const stdout = (chunk) => chunks.push(chunk);
    await execute(on, { lines, sudo, shared: "writes", input, inputBytes: bytes?.length, stdout, ...more });
    return Buffer.concat(chunks).toString("latin1");
  }
  const SETTINGS = ['echo "$$ $PWD $(umask) $x $-"; command -v f || :; cat'];

  test("programs share a shell, and leave it neither a setting nor their input", async () => {
    const before = await shared(SETTINGS);
    await shared(["cd /; umask 777; export x=1; set -ef; f() { :; }"]);
    const bytes = Buffer.from(Array.from({ length: 16_384 }, (_, n) => n % 256));
    expect(await shared(["cat"], { bytes })).toBe(bytes.toString("latin1"));
    await shared([":"], { bytes: Buffer.from("\nx=2\n") });
    expect(await shared(SETTINGS)).toBe(before);
  });

  test("long texts that a shell has had before stay text, however many there are", async () => {
    const texts = Array.from({ length: 40 }, (_, n) => `${n} $x "\\ * \`y\`\n${"  ".repeat(150)}`);
    for (const some of [texts.slice(0, 2), texts.toReversed(), texts.slice(0, 2)]) {
      expect(await shared(some.map((text) => `printf %s '${text}'`))).toBe(some.join(""));
    }
  });

  test("a long input uses up the open shell, and a program that is not shared gets a new one", async () => {
    const pid = await shared(["echo $$"]);
    expect(await shared(["echo $$; wc -c"], { bytes: Buffer.alloc(99_999) })).toMatch(new RegExp(`^${pid} *99999\n`));
    const next = await shared(["echo $$"]);
    expect(new Set([pid, next, await shared(["echo $$"], { shared: undefined })]).size).toBe(3);
  });

  test("in an open shell, a failure cleans up and is reported, and so is a program that is killed", async () => {
    await shared([":"]);
    const failing = shared(["cleanup() { echo cleaned $status >&2; }", "set -e; note=here", "(exit 3)", "exit 0"]);
    await expect(failing).rejects.toMatchObject({ status: 3, note: "here", stderr: "cleaned 3" });
    await shared([":"]);
    await expect(shared(["sh -c 'kill -9 $PPID'", ":"])).rejects.toThrow(/The shell on .* ended with status/);
  });

  test("after a break that we have not noticed yet, a read is sent again and a write is not", async () => {
    const link = await owned(startLink(sshd.port));
    const on = await reach(targetOf(sshd, { port: link.port, sudoPassword }));
    await shared([":"], { on });
    link.cut();
    expect(await shared(["echo again"], { on, shared: "reads" })).toBe("again\n");
    link.cut();
    await expect(shared([": > written"], { on })).rejects.toThrow(/connection .* broke/);
    expect(existsSync(join(sshd.home, "written"))).toBe(false);
  });
}
