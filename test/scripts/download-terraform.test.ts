import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { downloadTerraform } from "../../scripts/tools/terraform";
import { platformName } from "../../src/runtime/platform-name";
import { scratchDirectory } from "../support/terraform";

test("a downloaded Terraform is unpacked only if it matches its published checksum", async () => {
  const published = zipSync({ terraform: Buffer.from("the real one") });
  const sums = `${createHash("sha256").update(published).digest("hex")}  terraform_1.2.3_${platformName}.zip\n`;
  let served = zipSync({ terraform: Buffer.from("another") });
  const server = createServer(({ url }, response) => {
    if (url.startsWith("/moved/")) response.end(url === "/moved/1.2.3/terraform_1.2.3_SHA256SUMS" ? sums : served);
    else response.writeHead(302, { location: `/moved${url}` }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const directory = scratchDirectory();
  const download = () => downloadTerraform("1.2.3", directory, `http://127.0.0.1:${server.address().port}`);

  await expect(download()).rejects.toThrow("does not match its published checksum");
  expect(existsSync(join(directory, "terraform"))).toBe(false);
  served = published;
  expect(readFileSync(await download(), "utf8")).toBe("the real one");
});
