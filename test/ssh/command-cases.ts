// What running commands must do on every kind of server.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import type { Host } from "../../src/ssh/host";
import type { Sshd } from "../support/sshd";
import { listing, output as outputOf, reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";

/** A process that nobody has reaped yet counts as ended. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function commandCases(start: () => Promise<Sshd>, { sudo = false, sudoPassword = "" } = {}): void {
  const output = (host: Host, commands: string[], options = {}) =>
    outputOf(host, commands, { sudo, directory: sudo ? sshd.tmp : undefined, ...options });
  let sshd: Sshd;
  let host: Host;
  beforeAll(async () => {
    sshd = await start();
    writeFileSync(join(sshd.home, ".rc"), "echo Welcome; printf 'no newline' >&2; cd /");
    host = await reach(targetOf(sshd, { sudoPassword }));
  });
  afterAll(() => sshd.stop());
  afterEach(() => expect(listing(sshd.tmp)).toEqual({}));

  test("commands share one shell in the home directory, with an empty input and nothing else in the output", async () => {
    expect(await output(host, ["pwd", "cd /; x=1", "cat", 'printf "%s" "$PWD$x"'])).toBe(`${sshd.home}\n/1`);
  });

  test.each([
    ["no_such_command", 127],
    ["false && true", 1],
    ["! true", 1],
    ["(exit 7)\ntrue", 7],
    ["kill -9 $$", 137],
  ])("%j stops the rest", async (command, status) => {
    await expect(output(host, ["echo why >&2", command, ": > done"])).rejects.toMatchObject({
      status,
      note: "1",
      stderr: expect.stringMatching(/^why/),
    });
    expect(existsSync(join(sshd.home, "done"))).toBe(false);
  });

  test("one construct may span several commands", async () => {
    const commands = [
      ...["cat <<EOF", "one", "EOF", "if false", "then", "echo no", "else", "echo two", "fi", "echo \\", "three"],
      ...["false ||", "echo four", "# a comment", "", "case x in", "x) echo five ;;", "esac", "echo 'six", "seven'"],
      ...["set +e", "(exit 8)", "echo $?"],
    ];
    expect(await output(host, commands)).toBe("one\ntwo\nthree\nfour\nfive\nsix\nseven\n8\n");
  });

  test("variables stay text", async () => {
    const value = "-n '\"$(touch x) `y` \\n\\ %s é😀\x01\n\n";
    const environment = { A: value, dir: "mine", IFS: "x" };
    expect(await output(host, ['printf "%s" "$A$dir"'], { environment })).toBe(`${value}mine`);
  });

  test("the script is private while it runs", async () => {
    expect(await output(host, [`find ${sshd.tmp}/* -perm 700 -o -perm 600 -o -print`, "umask"])).toBe("0022\n");
  });

  test.each(["nohup sleep 60 >/dev/null 2>&1 &", "sleep 60 &"])("%j outlives the run", async (command) => {
    const pid = Number(await output(host, [command.replace("nohup", "trap '' HUP;"), "echo $!"]));
    await output(host, ["true"]);
    expect(isRunning(pid)).toBe(true);
    process.kill(pid);
  });

  test("background jobs that keep the output open use up no sessions", async () => {
    const pids = [];
    for (let n = 0; n < 6; n++) pids.push(Number(await output(host, ["sleep 60 &", "echo $!"])));
    expect(pids.filter(isRunning)).toHaveLength(6);
    for (const pid of pids) process.kill(pid);
  });

  test("a broken link is an error, and a script that goes on printing still ends and cleans up", async () => {
    const link = await startLink(sshd.port);
    const linked = await reach(targetOf(sshd, { port: link.port, sudoPassword }));
    const printing = "n=0; while [ $n -lt 3000 ]; do n=$((n + 1)); printf '%99s\\n' $n; printf '%99s\\n' $n >&2; done";
    const running = output(linked, ["echo", "sleep 0.3", printing, ": > finished"], { stdout: link.cut });
    await expect(running).rejects.toThrow(/connection .* broke/);
    await vi.waitFor(
      () => expect([existsSync(`${sshd.home}/finished`), listing(sshd.tmp)]).toEqual([true, {}]),
      20_000,
    );
    await link.stop();
  });

  test("a run waits for the same commands on another connection, and no longer", async () => {
    const link = await startLink(sshd.port);
    const other = await reach(targetOf(sshd, { port: link.port, sudoPassword }));
    const commands = ["echo begin >> order; echo", "until [ -f go ]; do sleep 0.05; done", "echo end >> order"];
    await new Promise((stdout) => output(other, commands, { stdout }).catch(() => {}));
    await output(host, commands, { onWait: () => writeFileSync(join(sshd.home, "go"), "") });
    expect(readFileSync(join(sshd.home, "order"), "utf8")).toBe("begin\nend\nbegin\nend\n");
    await link.stop();
  });

  test.each(["sleep 60 &", "(trap '' TERM; sleep 60) &"])(
    "an abort ends the script and its child %j",
    async (child) => {
      const abort = new AbortController();
      let pid = 0;
      const stdout = (chunk: Buffer) => {
        pid = Number(String(chunk));
        abort.abort(new Error("enough"));
      };
      const stoppable = await reach(targetOf(sshd, { sudoPassword }), { signal: abort.signal });
      await expect(output(stoppable, [child, "echo $!", "sleep 60"], { stdout })).rejects.toThrow("enough");
      await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 20_000);
    },
  );
}
