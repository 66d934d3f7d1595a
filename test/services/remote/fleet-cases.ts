// What `serial`, `check` and `on_unreachable` must do on every kind of server.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { machine } from "../../support/sshd-in-process";

const lines = (path) => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []);

export function fleetCases(start) {
  test("resources that share a serial go one at a time, stop at a failure, and go on at the next apply", async () => {
    const { tf, configure, deploy, at } = await machine({}, start);
    // A second restart beside the first would fail on the directory.
    const restart = ["mkdir busy", "echo x >> restarts", "sleep 0.05", "rmdir busy", "[ ! -f broken ]"];
    const fleet = (version) => ({
      a: { content: version, destination: "a", on_change: restart, serial: "web" },
      b: { content: version, destination: "b", on_change: restart, serial: "web" },
      c: { content: version, destination: "c", on_change: restart, serial: "web" },
      other: { content: version, destination: "other", serial: "db" },
      "frostmoln_remote_exec.d": { inline: restart, on_destroy: restart, serial: "web" },
    });
    const contents = () => ["a", "b", "c"].flatMap((name) => lines(at(name))).sort();
    await deploy(fleet("1"));
    expect(lines(at("restarts"))).toHaveLength(4);

    writeFileSync(at("broken"), "");
    const { errors } = await configure(fleet("2")).run("apply");
    expect(errors.map((error) => error.split(/ on |,/)[0]).sort()).toEqual([
      "A command failed",
      "Not started",
      "Not started",
    ]);
    expect([contents(), lines(at("other")), lines(at("restarts")).length]).toEqual([["1", "1", "2"], ["2"], 5]);

    rmSync(at("broken"));
    await tf.apply();
    expect([contents(), lines(at("restarts")).length]).toEqual([["2", "2", "2"], 8]);
    await tf.expectEmptyPlan();
  });

  test("blocks, directories and links take turns too, and fail a strict refresh of a host that is down", async () => {
    const { link, ssh, tf, configure, at } = await machine({}, start);
    const on_change = ["mkdir busy", "echo x >> restarts", "sleep 0.05", "rmdir busy", "[ ! -f broken ]"];
    const shared = { on_change, serial: "web", ssh: { ...ssh, on_unreachable: "error" } };
    configure({
      "frostmoln_file_block.x": { destination: "hosts", name: "x", content: "x", create_file: true, ...shared },
      "frostmoln_directory.x": { destination: "data", ...shared },
      "frostmoln_symlink.x": { destination: "current", target: ".", ...shared },
    });
    const made = () => ["hosts", "data", "current"].filter((name) => existsSync(at(name))).length;
    writeFileSync(at("broken"), "");
    const { errors } = await tf.run("apply");
    expect([errors.filter((error) => error.startsWith("Not started")).length, made()]).toEqual([2, 1]);
    rmSync(at("broken"));
    await tf.apply();
    expect(made()).toBe(3);

    await link.stop();
    expect((await tf.run("plan")).errors).toEqual(
      Array(3).fill(expect.stringMatching(/^Cannot check .*-refresh=false/s)),
    );
  });

  test("check spares a create, plans a run when the work is undone, and fails a run that does not do it", async () => {
    const { tf, configure, deploy, at } = await machine({}, start);
    const address = "frostmoln_remote_exec.x";
    const exec = (more = {}) => ({
      [address]: {
        inline: ["echo x >> runs", '[ -f lazy ] || : > "$MARK"', "echo done"],
        check: ["true", 'test -f "$MARK"'],
        environment: { MARK: "installed" },
        ...more,
      },
    });
    const runs = () => lines(at("runs")).length;
    writeFileSync(at("installed"), "");
    await deploy(exec());
    const { id } = tf.attributes(address);
    expect([runs(), tf.attributes(address)]).toMatchObject([0, { stdout: "", exit_code: null, check_failure: null }]);
    await tf.expectEmptyPlan();

    rmSync(at("installed"));
    const plan = await tf.plan();
    expect(plan.changes[address].before.check_failure).toBe("check[1] ended with status 1");
    expect(runs()).toBe(0);
    writeFileSync(at("lazy"), "");
    expect(await tf.fails("apply", { plan })).toMatch(/The commands ran on .*, but check fails: check\[1\] ended/);
    rmSync(at("lazy"));
    await tf.apply();
    const repaired = tf.attributes(address);
    expect([runs(), repaired]).toMatchObject([2, { stdout: "done\n", exit_code: 0, check_failure: null }]);
    expect(repaired.id).not.toBe(id);

    // Another check runs nothing if it passes, and triggers run the commands whatever it says.
    await deploy(exec({ check: ["true"] }));
    expect([runs(), tf.attributes(address)]).toMatchObject([2, { id: repaired.id, stdout: "done\n" }]);
    await deploy(exec({ check: ["true"], triggers: { n: "1" } }));
    expect(runs()).toBe(3);
    await configure(exec({ check: ["true"], triggers: { n: "1" } })).expectEmptyPlan();
  });

  test("a refresh that cannot reach the host warns, or fails with on_unreachable", async () => {
    const { link, ssh, tf, deploy } = await machine({}, start);
    const strict = { ssh: { ...ssh, on_unreachable: "error" } };
    const exec = { inline: ["true"], check: ["true"] };
    await deploy({
      lenient: { content: "", destination: "lenient" },
      strict: { content: "", destination: "strict", ...strict },
      "frostmoln_remote_exec.lenient": exec,
      "frostmoln_remote_exec.strict": { ...exec, ...strict },
    });
    await link.stop();
    const { errors, warnings } = await tf.run("plan");
    expect(errors.sort()).toEqual([
      expect.stringMatching(/^Cannot check .*strict on .*pass -refresh=false/s),
      expect.stringMatching(/^Cannot run check on .*pass -refresh=false/s),
    ]);
    expect(warnings.sort()).toEqual([
      expect.stringMatching(/^Cannot check .*lenient on /),
      expect.stringMatching(/^Cannot run check on /),
    ]);
    await tf.expectEmptyPlan({ refresh: false });
  });
}
