// What purge must do on every kind of server.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { block } from "./block-cases";
import { machineWithFiles } from "./machine-with-files";

export const purgedBy = ({ changes }, root: string) =>
  changes["frostmoln_file.site"]?.after.purged?.map((path) => path.slice(root.length + 1));

export function purgeCases(server) {
  test("purge removes what the plan named, after a copy, and nothing that came later", async () => {
    const { tf, deploy, configure, at, put, names, copyOf, tree, handOver } = await machineWithFiles(server);
    const odd = "it's a\n*";
    put({
      "www/old": "old",
      [`www/${odd}`]: "odd",
      "www/dir/deep/x": "x",
      "www/uploads/u": "u",
      "www/logs/a.log": "",
      "www/logs/b": "",
      "outside/f": "f",
    });
    put({ "www/taken": "theirs", "www/becomes-dir": "", "www/locked/stray": "", "www/ipc/x": "" });
    mkdirSync(at("www/empty"));
    symlinkSync("../outside", at("www/link"));
    execFileSync("mkfifo", [at("www/ipc/pipe")]);
    handOver();
    chmodSync(at("www/locked"), 0o555);
    const source = tree({ index: "i", taken: "ours", "locked/f": "", ".git/HEAD": "" });
    const site = {
      source,
      destination: "www",
      purge: true,
      exclude: [".git/", "uploads/"],
      on_change: ["echo >> reloads"],
    };
    const before = names("www");
    expect((await deploy({ site })).text).toMatch(/No plan has named these yet.*www\/old/s);
    expect(names("www")).toEqual([...before, "index", "locked/f"].sort());

    // The refresh goes by the old patterns, and the plan by the new ones.
    rmSync(`${source}taken`);
    const plan = await configure({ site: { ...site, exclude: [...site.exclude, "*.log"] } }).plan();
    const named = [
      "becomes-dir",
      "dir/",
      "dir/deep/",
      "dir/deep/x",
      "empty/",
      "ipc/x",
      odd,
      "link",
      "locked/stray",
      "logs/b",
      "old",
      "taken",
    ];
    expect(purgedBy(plan, at("www"))).toEqual(named);
    expect(plan.text).toContain(`  "${at("www")}/it's a\\n*"\n`);
    rmSync(at("www/becomes-dir"));
    put({ "www/late": "late", "www/dir/late": "late", "www/becomes-dir/late": "late", "www/old": "edited" });
    await tf.apply({ plan });
    const late = ["becomes-dir/", "becomes-dir/late", "dir/", "dir/late", "late"];
    const kept = ["index", "ipc/", "ipc/pipe", "locked/", "locked/f", "logs/", "logs/a.log", "uploads/", "uploads/u"];
    expect(names("www")).toEqual([...late, ...kept].sort());
    expect([copyOf("www/old"), copyOf(`www/${odd}`), copyOf("www/dir/deep/x")]).toEqual(["edited", "odd", "x"]);

    expect(purgedBy(await tf.apply(), at("www"))).toEqual(late);
    await tf.expectEmptyPlan();
    expect(names("www")).toEqual(kept);
    expect(listing(at())).toMatchObject({ "outside/f": "644 f", "www/locked/": "555", reloads: "644 \n\n\n" });
  });

  test("what is newly excluded is removed if it is as we sent it, and stays if it was edited", async () => {
    const { tf, deploy, at, put, tree } = await machineWithFiles(server);
    const site = {
      source: tree({ index: "", ".git/HEAD": "sent", "data/db": "seed" }),
      destination: "www",
      purge: true,
    };
    await deploy({ site });
    put({ "www/data/db": "live" });
    await deploy({ site: { ...site, exclude: [".git/", "data/"] } });
    await tf.destroy();
    expect(listing(at("www"))).toEqual({ "data/": "755", "data/db": "644 live" });
  });

  test("purge leaves what other resources hold, by any name, also if they come in the same apply", async () => {
    const { tf, deploy, configure, at, put, names, tree, handOver } = await machineWithFiles(server);
    put({ "www/shared.conf": "theirs\n", "www/data/theirs": "", "www/later": "theirs", "www/stray": "" });
    symlinkSync("www", at("current"));
    handOver();
    const site = { source: tree({ index: "" }), destination: "www", purge: true };
    await deploy({
      site,
      linked: { content: "", destination: "current/sub/linked" },
      nested: { source: tree({ n: "" }), destination: "www/nested" },
      "frostmoln_directory.data": { destination: "www/data" },
      ...block("a", "x", { destination: "current/shared.conf" }),
    });
    // As if they were in another state, which leaves only their records on the host.
    tf.setState({ "frostmoln_file.site": tf.instances()["frostmoln_file.site"] });
    const before = names("www");
    const later = { content: "ours", destination: "www/later" };
    const plan = await configure({ later, site: { ...site, depends_on: ["frostmoln_file.later"] } }).plan();
    expect(purgedBy(plan, at("www"))).toEqual(["later", "stray"]);
    await tf.apply({ plan });
    expect(names("www")).toEqual(before.filter((name) => name !== "stray"));
  });

  test("purge follows no link, also none that is made after the plan, and refuses a home", async () => {
    const { sshd, tf, deploy, at, put, names, tree, handOver } = await machineWithFiles(server);
    put({ "v1/www/sub/f": "1", "v2/www/sub/f": "2", "outside/f": "3" });
    const point = (link: string, target: string) => {
      rmSync(at(link), { force: true });
      symlinkSync(target, at(link));
      handOver();
    };
    point("current", "v1");
    const site = { source: tree({ index: "" }), destination: "current/www", purge: true };
    await deploy({ site });
    let plan = await tf.plan();
    point("current", "v2");
    await tf.apply({ plan });
    expect([names("v1/www"), names("v2/www")]).toEqual([0, 1].map(() => ["index", "sub/", "sub/f"]));

    plan = await tf.plan();
    renameSync(at("v2/www/sub"), at("moved"));
    point("v2/www/sub", at("outside"));
    await tf.apply({ plan });
    expect(names("outside")).toEqual(["f"]);

    tf.setState({});
    await expect(deploy({ site: { ...site, destination: "current" } })).rejects.toThrow("is a symbolic link to v2");
    for (const destination of [sshd.home, sshd.directory]) {
      await expect(deploy({ site: { ...site, destination } })).rejects.toThrow("is a home directory, or holds one");
    }
    expect(names("").filter((name) => /^(v2\/)?index/.test(name))).toEqual([]);
  });
}
