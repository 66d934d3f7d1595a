import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { run } from "../../src/ssh/commands/run";
import { MAX_SCRIPT_BYTES, readScript } from "../../src/ssh/commands/script";
import type { Host } from "../../src/ssh/host";
import { type Sshd, startSshd } from "../support/sshd";
import { folder, listing, output, reach, targetOf } from "../support/sshd-host";
import { commandCases } from "./command-cases";

describe("OpenSSH", () => commandCases(startSshd));

describe("run", () => {
  let sshd: Sshd;
  let host: Host;
  beforeAll(async () => {
    sshd = await startSshd();
    host = await reach(targetOf(sshd));
  });
  afterAll(() => sshd.stop());

  async function runFile(content: string | Buffer) {
    const chunks: Buffer[] = [];
    const script = await readScript(join(folder(sshd.directory, { s: content }), "s"));
    await run(host, script, { sudo: false, environment: {}, stdout: (chunk) => chunks.push(chunk) });
    return Buffer.concat(chunks);
  }

  test.each([
    ["no #! line", "echo å"],
    ["CRLF", "#!/bin/sh\r\nif true; then\r\necho å\r\nfi\r\n"],
    ["CR", "#!/bin/sh\recho å\r"],
    ["a BOM", "\uFEFF#!/usr/bin/env bash\n[[ 1 ]] && echo å\n"],
    ["blank lines first", "\n\n#!/usr/bin/env bash\n[[ 1 ]] && echo å\n"],
    ["another interpreter", `#!${process.execPath} --no-warnings\nconsole.log("å")`],
  ])("a script with %s runs", async (_, text) => {
    expect(String(await runFile(text))).toBe("å\n");
  });

  test("the bytes after a script's text arrive unchanged", async () => {
    const bytes = Buffer.from([...Array.from({ length: 40_000 }, (_, n) => n % 256), 13, 10]);
    expect(await runFile(Buffer.concat([Buffer.from('exec tail -n +2 "$0"\n'), bytes]))).toEqual(bytes);
  });

  test("an empty script succeeds; UTF-16 and a huge one are refused", async () => {
    expect(await runFile("")).toHaveLength(0);
    await expect(runFile(Buffer.from("\uFEFFecho", "utf16le"))).rejects.toThrow(/binary or UTF-16/);
    await expect(runFile(Buffer.alloc(MAX_SCRIPT_BYTES + 1, "#"))).rejects.toThrow(/over the limit of 4 MiB/);
  });

  test("a #! line picks the interpreter of a list of commands", async () => {
    await expect(output(host, ["#!/usr/bin/env bash", "[[ 1 == 2 ]] && true", "true"])).rejects.toMatchObject({
      note: "1",
    });
    expect(await output(host, [`#!${process.execPath}`, "const n = 1", "console.log(n)"])).toBe("1\n");
  });

  test("neither commands nor variables show in the list of processes", async () => {
    const processes = await output(host, [": hunter-command", "ps -A -o args"], { environment: { A: "hunter-value" } });
    expect(processes).toContain("ps -A");
    expect(processes).not.toMatch(/hunter-(command|value)/);
  });

  test("a script that ignores the first request to stop is killed", async () => {
    const abort = new AbortController();
    const stoppable = await reach(targetOf(sshd), { signal: abort.signal });
    const stdout = () => abort.abort(new Error("enough"));
    await expect(output(stoppable, ["trap '' TERM", "echo", "sleep 60"], { stdout })).rejects.toThrow("enough");
    expect(listing(sshd.tmp)).toEqual({});
  });

  test("a step of ours that fails is not taken for a command's failure", async () => {
    const missing = output(host, ["true"], { directory: "/no/such" });
    await expect(missing).rejects.toThrow(/No such file.*could not be stored.*script_path/s);
    await expect(output(host, ["#!/no/such/sh", "true"])).rejects.toThrow(/lacks the program that the #! line names/);
    expect(listing(sshd.tmp)).toEqual({});
  });
});
