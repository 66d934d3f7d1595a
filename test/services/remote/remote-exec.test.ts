import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning } from "../../ssh/command-cases";
import { listing } from "../../support/sshd-host";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

test("commands stop at the first failure, say why, and leave nothing behind", async () => {
  const { sshd, tf, exec } = await scene();
  tf.write("ok.sh", "touch first");
  tf.write("bad.sh", "seq 100 >&2; exit 3");
  tf.write("late.sh", "touch done");
  const environment = { TOKEN: "hunter2-token" };
  tf.configure(
    exec("missing", { inline: ["no_such_command", "touch done"] }) +
      exec("middle", { inline: ["echo disk is full", "false", "touch done"] }) +
      exec("scripts", { scripts: ["ok.sh", "bad.sh", "late.sh"] }) +
      exec("unread", { scripts: ["late.sh", "absent.sh"] }) +
      exec("leaky", { inline: ['echo "bad $TOKEN" >&2; exit 9'], environment }) +
      exec("slow", { inline: ["sleep 60", "touch done"], raw: 'timeouts { create = "2s" }' }),
  );
  const text = await tf.fails("apply");
  expect(text).toMatch(/inline\[0\] ended with status 127. The end of its stderr: \S+ (line )?\d+: no_such_command/);
  expect(text).toContain("inline[1] ended with status 1. The end of its stdout: disk is full");
  expect(text).toMatch(/bad.sh ended with status 3. The end of its stderr: 81 82 .* 100/);
  expect(text).toMatch(/Cannot read a script.*absent.sh/);
  expect(text).toContain("status 9. The end of its stderr: bad $TOKEN");
  expect(text).toContain("timeouts.create (2s) ran out");
  expect([Object.keys(listing(sshd.home)), listing(sshd.tmp), tf.instances()]).toEqual([["first"], {}, {}]);
});

test("stdout is a result, values stay text, and a background job lives on", async () => {
  const { sshd, tf, exec } = await scene();
  const value = '-n it\'s "$(touch x)" ${y}\n`z`\\';
  tf.configure(
    exec("text", { inline: ['printf %s "$V"', "echo noise >&2"], environment: { V: value } }) +
      exec("long", { inline: ["seq 100000"] }) +
      exec("empty", { inline: [] }) +
      exec("place", { inline: ['printf %s "$0"'], ssh: { script_path: "~/terraform_%RAND%.sh" } }) +
      exec("server", { inline: ["nohup sh -c 'echo $$ > pid; exec sleep 60' >log 2>&1 &"] }),
  );
  expect((await tf.apply()).text).toContain("Only the last 256 KiB");
  const stdout = (name: string) => tf.attributes(`frostmoln_remote_exec.${name}`).stdout;
  expect([stdout("text"), stdout("empty"), stdout("long").length]).toEqual([value, "", 256 * 1024]);
  expect(stdout("long")).toMatch(/\n100000\n$/);
  expect(stdout("place")).toContain(`${sshd.home}/./frostmoln-`);
  expect([Object.keys(listing(sshd.home)).sort(), listing(sshd.tmp)]).toEqual([["log", "pid"], {}]);
  const pid = Number(readFileSync(join(sshd.home, "pid"), "utf8"));
  expect(isRunning(pid)).toBe(true);
  process.kill(pid);
});

test("it runs again, in place, for new commands, scripts, variables and triggers, and for nothing else", async () => {
  const { sshd, tf, exec } = await scene();
  const count = (name: string) => `echo >> ${name}`;
  const configure = (edited: boolean) => {
    const n = edited ? "2" : "1";
    const ssh = edited ? { private_key_path: undefined, private_key: sshd.key.privateKey, timeout: "1m" } : {};
    tf.write("script.sh", `${count("script")} # ${n}`);
    tf.write(`same${n}.sh`, count("renamed"));
    tf.configure(
      exec("inline", { inline: [count("inline"), `: ${n}`] }) +
        exec("script", { script: "script.sh" }) +
        exec("environment", { inline: [count("environment")], environment: { n } }) +
        exec("triggers", { inline: [count("triggers")], triggers: { n } }) +
        exec("renamed", { script: `same${n}.sh`, ssh }) +
        exec("credentials", { inline: [count("credentials")], ssh, ...(edited && { sudo: false, triggers: {} }) }) +
        exec("destroy", { inline: [count("destroy")], on_destroy: [`echo ${n} $V > gone`], environment: { V: "v" } }),
    );
  };
  configure(false);
  await tf.apply();
  const ids = () => ["inline", "credentials"].map((name) => tf.attributes(`frostmoln_remote_exec.${name}`).id);
  const before = ids();
  configure(true);
  expect((await tf.apply()).text).toContain("Plan: 0 to add, 7 to change, 0 to destroy");
  const runs = Object.entries(listing(sshd.home)).map(([name, text]) => [name, text.split("\n").length - 1]);
  expect(Object.fromEntries(runs)).toEqual({
    ...{ inline: 2, script: 2, environment: 2, triggers: 2 },
    ...{ renamed: 1, credentials: 1, destroy: 1 },
  });
  expect(ids().map((id, index) => id === before[index])).toEqual([false, true]);
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(listing(sshd.home).gone).toBe("644 2 v\n");
});

test("a failed re-run is tried again, and a failed on_destroy keeps the resource", async () => {
  const { tf, exec } = await scene();
  const configure = (command: string) => tf.configure(exec("x", { inline: [command], on_destroy: ["exit 4"] }));
  configure("echo one");
  await tf.apply();
  configure("false");
  await tf.fails("apply");
  expect(await tf.fails("destroy")).toContain("on_destroy[0] ended with status 4");
  expect(tf.attributes("frostmoln_remote_exec.x")).toMatchObject({ inline: ["echo one"], stdout: "one\n" });
});

test("Ctrl-C stops the command", async () => {
  const { sshd, tf, exec } = await scene();
  tf.configure(exec("x", { inline: ["echo $$ > new; mv new pid", "sleep 60"] }));
  const running = tf.start("apply", "-auto-approve");
  await expect.poll(() => existsSync(join(sshd.home, "pid")), { timeout: 60_000 }).toBe(true);
  running.interrupt();
  expect((await running.done).text).toContain("Terraform was interrupted");
  expect([isRunning(Number(readFileSync(join(sshd.home, "pid"), "utf8"))), listing(sshd.tmp)]).toEqual([false, {}]);
});

test("the action shows output while it runs, and reports a failure", async () => {
  const { sshd, tf } = await scene({}, { cli: "modern" });
  const commands = [
    "echo first $((1 + 1))",
    "until [ -f go ]; do sleep 0.05; done",
    "echo second >&2",
    "printf third",
    "exit 5",
  ];
  const inline = `inline = ${JSON.stringify(commands)}\ntimeouts { invoke = "1m" }`;
  tf.configure(`action "frostmoln_remote_exec" "x" {\nconfig {\n${inline}\n${sshBlock(login(sshd))}}\n}`);
  const running = tf.start("apply", "-auto-approve", "-invoke=action.frostmoln_remote_exec.x");
  // The commands wait until their first line has been seen.
  running.child.stdout.on(
    "data",
    (chunk) => String(chunk).includes("first 2") && writeFileSync(join(sshd.home, "go"), ""),
  );
  const { code, stdout, text } = await running.done;
  expect(code).toBe(1);
  expect(stdout).toMatch(/first 2.*: second.*: third/s);
  expect(text).toContain("inline[4] ended with status 5");
});
