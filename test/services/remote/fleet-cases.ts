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
}
