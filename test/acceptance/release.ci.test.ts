// Only in CI, because a distribution's own Node is often linked in a way that cannot make a single executable.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { platformName } from "../../src/runtime/platform-name";
import { version } from "../../src/version";
import { providerExecutable, scratchDirectory } from "../support/terraform";
import { expectItWorks, run } from "./installed";

test("the release is packed as a registry expects, and needs no Node", async () => {
  const directory = scratchDirectory();
  await run(join(ROOT, "node_modules/.bin/tsx"), ["scripts/release.ts", directory, dirname(providerExecutable())], {
    cwd: ROOT,
  });
  const [sums, zip, manifest] = ["SHA256SUMS", `${platformName}.zip`, "manifest.json"].map(
    (end) => `${EXECUTABLE}_${version}_${end}`,
  );
  expect(readdirSync(directory).sort()).toEqual([sums, zip, manifest].sort());
  const read = (name) => readFileSync(join(directory, name));
  expect(String(read(sums))).toBe(
    [zip, manifest].map((name) => `${createHash("sha256").update(read(name)).digest("hex")}  ${name}\n`).join(""),
  );
  expect(JSON.parse(read(manifest)).metadata.protocol_versions).toEqual(["6.0"]);

  const executable = join(scratchDirectory(), EXECUTABLE);
  writeFileSync(executable, unzipSync(read(zip))[`${EXECUTABLE}_v${version}`], { mode: 0o755 });
  await expectItWorks(executable, "default", { PATH: scratchDirectory() });
});
