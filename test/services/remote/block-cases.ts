// What frostmoln_file_block must do on every kind of server.
import { appendFileSync, chmodSync, existsSync, linkSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { machineWithFiles } from "./machine-with-files";

export const block = (name: string, content: string, more = {}, label = name) => ({
  [`frostmoln_file_block.${label}`]: { destination: "hosts", name, content, ...more },
});
export const marked = (name: string, lines: string) =>
  `# BEGIN frostmoln block "${name}"\n${lines}\n# END frostmoln block "${name}"\n`;

export function blockCases(server) {
  test("blocks share a file in one parallel apply, by any of its names, and leave it as it was", async () => {
    const { sshd, tf, deploy, at, put, read, handOver } = await machineWithFiles(server);
    const original = "127.0.0.1 localhost\r\n# caf\xE9\r\n::1 no final newline";
    put({ hosts: Buffer.from(original, "latin1") });
    symlinkSync("hosts", at("link"));
    handOver();
    chmodSync(at("hosts"), 0o2660);
    const before = listing(sshd.home);
    const blocks = (a: string) => ({
      ...block("a", a),
      ...block("b", "b1\nb2\n"),
      ...block("c", "c", { destination: "link", comment: ";" }),
    });
    expect((await deploy(blocks("a1"))).warnings).toEqual([]);
    for (const lines of ["\r\na1\r\n# END", "\r\nb1\r\nb2\r\n# END", "\r\nc\r\n; END"])
      expect(read("hosts")).toContain(lines);
    expect(read("hosts")).not.toMatch(/[^\r]\n/);
    expect(tf.attributes("frostmoln_file_block.c").path).toBe(at("hosts"));

    const written = read("hosts");
    expect((await deploy(blocks("a2"))).actions).toEqual({ "frostmoln_file_block.a": "update" });
    expect(read("hosts")).toBe(written.replace("a1", "a2"));
    await tf.destroy();
    expect([listing(sshd.home), read("hosts"), existsSync(at(".frostmoln"))]).toEqual([before, original, false]);
  });

  test("an edit of a block is repaired after a copy, and damaged markers stop the apply and the destroy", async () => {
    const { tf, deploy, put, read, copyOf } = await machineWithFiles(server);
    put({ hosts: "one\n" });
    await deploy(block("a", "ours", { on_change: ["echo >> reloads"] }));
    const edited = `one\n${marked("a", "ours\nhotfix")}two\n`;
    put({ hosts: edited });
    const { changes, text } = await tf.apply();
    expect(changes["frostmoln_file_block.a"].before.drift).toEqual([expect.stringContaining("the block was edited")]);
    expect([read("hosts"), copyOf("hosts")]).toEqual([`one\n${marked("a", "ours")}two\n`, edited]);
    expect(text).toContain("Copies were kept");

    const damaged = edited.replace(/# END.*\n/, "");
    put({ hosts: damaged });
    for (const command of ["apply", "destroy"])
      expect(await tf.fails(command, { refresh: command === "apply" })).toContain("only BEGIN in line 2");
    expect(read("hosts")).toBe(damaged);

    put({ hosts: edited.replace("hotfix", "second hotfix") });
    await tf.destroy({ refresh: false });
    expect([read("hosts"), read("reloads")]).toEqual(["one\ntwo\n", "\n\n\n"]);
    expect(copyOf("hosts", 2)).toContain("second hotfix");
  });

  test("what someone else does to the file after the plan, or while the block is written, stays", async () => {
    const { tf, deploy, configure, at, put, read } = await machineWithFiles(server);
    put({ hosts: "one\n", first: "", second: "" });
    linkSync(at("hosts"), at("other-name"));
    // validate runs between our read and our write. It sees the whole file.
    const meddle =
      "if [ -f first ]; then rm first; echo during >> hosts; elif [ -f second ]; then rm second; chmod 600 hosts; fi";
    const validate = `${meddle}; grep -q one %s && ! grep bad %s`;
    const plan = await configure(block("a", "good", { validate })).plan();
    appendFileSync(at("hosts"), "after the plan\n");
    await tf.apply({ plan });
    const expected = `one\nafter the plan\nduring\n${marked("a", "good")}`;
    expect(listing(at())).toEqual({ hosts: `600 ${expected}`, "other-name": `600 ${expected}` });

    await expect(deploy(block("a", "bad password", { validate }))).rejects.toThrow(/is not valid.*\n {2}\(content\)/);
    expect(read("hosts")).toBe(expected);
  });

  test("a missing file is an error, or with create_file goes with its last block", async () => {
    const { sshd, tf, deploy, read } = await machineWithFiles(server);
    await expect(deploy(block("a", "x"))).rejects.toThrow(
      "does not exist. To start it with the block, set create_file",
    );
    const creates = { create_file: true };
    await deploy({ ...block("a", "x", creates), ...block("b", "y", creates) }, { parallelism: 1 });
    await deploy(block("b", "y", creates));
    expect(read("hosts")).toMatch(/^# BEGIN.*"b".*\ny\n# END.*\n$/);
    await tf.destroy();
    expect(listing(sshd.home)).toEqual({});
  });
}
