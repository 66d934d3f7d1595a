import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { waitAtMost } from "../../src/runtime/abort";
import { findDrift } from "../../src/ssh/files/drift";
import { startSftpOnly } from "../support/sshd";
import { copy, folder, listing, output, reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { fileCases } from "./file-cases";
import { startWire } from "./soak/wire";
import { takeoverCases } from "./takeover-cases";

describe("files", () => fileCases(startSftpOnly));
describe("old files", () => takeoverCases(startSftpOnly, { hasShell: false }));

test("a large file arrives whole or not at all, and what needs a shell says so before anything is written", async () => {
  const sshd = await startSftpOnly();
  const link = await startLink(sshd.port);
  onTestFinished(() => link.stop().then(sshd.stop));
  const host = await reach(targetOf(sshd, { port: link.port }));
  const [first, second] = [randomBytes(5_000_001), randomBytes(5_000_001)];
  const tree = folder(sshd.directory, { first, second });
  for (const options of [{ sudo: true }, { needsShell: "on_change" }, { owner: sshd.user }]) {
    await expect(copy(host, `${tree}/first`, "~/big", options)).rejects.toThrow(/only SFTP, and .* needs a shell/);
  }
  await expect(output(host, ["true"])).rejects.toThrow(/sftp connections only.*needs a POSIX shell/s);
  expect(listing(sshd.home)).toEqual({});

  const previous = await copy(host, `${tree}/first`, "~/big");
  expect(await findDrift(host, previous, { sudo: false })).toEqual([]);
  link.cutAt = link.sent + 2_000_000;
  await expect(copy(host, `${tree}/second`, "~/big", { previous })).rejects.toThrow(/connection .* broke/);
  expect(readFileSync(join(sshd.home, "big")).equals(first)).toBe(true);
});

test("a link that breaks at any step of opening a session gives an answer or an error, and never hangs", async () => {
  const sshd = await startSftpOnly();
  const wire = await startWire(sshd.port);
  onTestFinished(() => wire.stop().then(sshd.stop));
  const host = await reach(targetOf(sshd, { port: wire.address }));
  const look = () => findDrift(host, [{ path: sshd.home, kind: "directory", mode: 0o755 }], { sudo: false });
  for (let packets = 1; packets <= 12; packets++) {
    await look();
    wire.after(packets, wire.cut);
    const outcome = await waitAtMost(20_000, look().catch(String), () => "It hangs.");
    expect(String(outcome)).toMatch(/^$|broke/);
    wire.disarm();
  }
});
