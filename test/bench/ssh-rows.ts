import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startSshd } from "../support/sshd";
import { startLink } from "../support/sshd-link";
import { FROSTMOLN, project, race, ratioRow, scratch, seconds, times } from "./rig";

const ROUND_TRIP_MS = 20;

/** Median seconds of ours and of the built-in provisioner, each into an empty directory that is then compared. */
async function copy(source) {
  const sshd = await startSshd();
  const link = await startLink(sshd.port, ROUND_TRIP_MS);
  const target = join(sshd.home, "target");
  const login = `host = "${sshd.host}"\nport = ${link.port}\nuser = "${sshd.user}"\nprivate_key = file("${sshd.key.path}")`;
  const transfer = `source = "${source}"\ndestination = "${target}/"`;
  const ours = await project(`${FROSTMOLN}resource "frostmoln_file" "it" {\n${transfer}\nssh {\n${login}\n}\n}`);
  const builtIn = await project(
    `resource "terraform_data" "it" {\nconnection {\n${login}\n}\nprovisioner "file" {\n${transfer}\n}\n}`,
  );
  const contender = (made) => async () => {
    for (const path of [target, made.statePath]) rmSync(path, { recursive: true, force: true });
    mkdirSync(target);
    const result = await made.time("apply -auto-approve");
    execFileSync("diff", ["-r", source, join(target, "source")]);
    return result;
  };
  try {
    return await race(3, contender(ours), contender(builtIn));
  } finally {
    await link.stop();
    await sshd.stop();
  }
}

function sourceOf(directories, filesEach, bytes) {
  const source = join(mkdtempSync(join(scratch, "s-")), "source");
  for (let directory = 0; directory < directories; directory++) {
    mkdirSync(join(source, `d${directory}`), { recursive: true });
    for (let file = 0; file < filesEach; file++)
      writeFileSync(join(source, `d${directory}`, `f${file}`), randomBytes(bytes));
  }
  return source;
}

export async function smallFiles() {
  const [mine, builtIn] = await copy(sourceOf(20, 50, 4096));
  const work = "`apply`, 1,000 files of 4 KiB, 20 ms round trip";
  const result = `${times(builtIn / mine)} faster`;
  return [[work, seconds(mine), `\`file\` provisioner: ${seconds(builtIn)}`, result, "6×", builtIn >= 6 * mine]];
}

export async function largeFile() {
  const [mine, builtIn] = await copy(sourceOf(1, 1, 256 * 2 ** 20));
  return [ratioRow("`apply`, one 256 MiB file, 20 ms round trip", mine, "`file` provisioner", builtIn, 1)];
}
