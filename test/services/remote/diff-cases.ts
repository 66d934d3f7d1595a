// What show_diff and the repair of a secret must do on every kind of server.
import { rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { machineWithFiles } from "./machine-with-files";

export function diffCases(server) {
  test("show_diff shows the host's text against ours, and a saved plan applies whatever the host has by then", async () => {
    const { tf, deploy, configure, at, put, read, tree } = await machineWithFiles(server);
    put({ conf: "a\ndefault\n" });
    const source = tree({ page: "1\n2\n", image: "\0", large: "x\n".repeat(200_000), long: "" });
    const files = (content: string) => ({
      conf: { content, destination: "conf", show_diff: true },
      site: { source, destination: "www", show_diff: true },
    });
    expect((await deploy(files("a\nb\n"))).text).toMatch(
      /The text of conf on \S+ will change.*\n {2}-default\n {2}\+b/s,
    );

    put({ conf: "a\r\nb\nhotfix \x1b[2J", "www/image": "\0edited", "www/large": "" });
    writeFileSync(`${source}page`, "1\nthree\n");
    const plan = await configure(files("a\nc\n")).plan();
    const header = (name: string) => `--- ${at(name)} (on the host)\n+++ ${at(name)} (after the apply)\n`;
    expect(plan.changes["frostmoln_file.conf"].after.diff).toBe(
      `${header("conf")}@@ -1,3 +1,2 @@\n-a\\r\n-b\n-hotfix \\u001b[2J\n\\ No newline at end of file\n+a\n+c\n`,
    );
    expect(plan.changes["frostmoln_file.site"].after.diff).toBe(
      `${at("www/image")} is not shown: it is binary, or not UTF-8.\n${at("www/large")} is not shown: it is over 256 KiB.\n` +
        `${header("www/page")}@@ -1,2 +1,2 @@\n 1\n-2\n+three\n`,
    );
    put({ conf: "yet another\n" });
    writeFileSync(`${source}page`, "four\n");
    await tf.apply({ plan });
    expect([read("conf"), read("www/page")]).toEqual(["a\nc\n", "four\n"]);

    put({ "www/long": `${"y".repeat(99)}\n`.repeat(1_000) });
    const { changes } = await configure(files("a\nd\n")).plan();
    expect(changes["frostmoln_file.conf"].after.diff).toBe(`${header("conf")}@@ -1,2 +1,2 @@\n a\n-c\n+d\n`);
    const { diff } = changes["frostmoln_file.site"].after;
    expect([diff.length < 33 * 1024, diff.split("\n").at(-2)]).toEqual([
      true,
      "The rest is not shown: the diff is over 32 KiB.",
    ]);
  });

  test("an edited secret is repaired, and shows in no diff and no state", async () => {
    const { tf, deploy, configure, at, put, read, copyOf } = await machineWithFiles(server);
    const secret = (value: string, version: number) => ({
      secret: { content_wo: value, content_wo_version: version, destination: "token", show_diff: true },
    });
    await deploy(secret("hunter-one", 1));
    await deploy(secret("hunter-two", 2));
    // A new value under the old version is not sent, and what is on the host is no edit.
    await deploy({ secret: { ...secret("hunter-new", 2).secret, mode: "0400" } });
    await tf.expectEmptyPlan();
    await deploy(secret("hunter-two", 2));

    const { revision } = tf.attributes("frostmoln_file.secret");
    put({ token: "hunter-one" });
    const repair = await tf.apply();
    expect(repair.changes["frostmoln_file.secret"].before.drift).toEqual([
      expect.stringContaining("token: content changed"),
    ]);
    expect(tf.attributes("frostmoln_file.secret").revision).not.toBe(revision);
    put({ token: "edited" });
    await tf.apply();
    expect([read("token"), copyOf("token", 2)]).toEqual(["hunter-two", "edited"]);

    const plain = { content: "public", destination: "token", show_diff: true };
    const plans = [repair];
    for (const name of ["secret", "renamed"]) plans.push(await configure({ [name]: plain }).plan());
    expect(plans.at(-1).text).toContain("it may hold the secret of another write");
    rmSync(at(".frostmoln"), { recursive: true });
    plans.push(await tf.plan());
    expect(plans.at(-1).text).toContain("it is private to its owner");
    expect(
      JSON.stringify(plans.map(({ text, changes }) => [text, Object.values(changes).map(({ after }) => after)])),
    ).not.toContain("hunter");
  });
}
