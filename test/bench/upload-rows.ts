import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { FROSTMOLN, project, race, scratch, seconds, times, usageOf, withMock } from "./rig";

const BYTES = 2 * 2 ** 30;
const BLOCK = 2 ** 24;

async function expectArrived(mock, id) {
  const { uploaded } = await mock.object("images", id);
  if (uploaded?.size !== BYTES) throw new Error(`${uploaded?.size ?? 0} of ${BYTES} bytes arrived.`);
}

/** Only curl's upload is timed, and not the request for its form. */
async function withCurl(mock, path) {
  const { FROSTMOLN_API_ENDPOINT: endpoint, FROSTMOLN_API_KEY: key } = mock.env;
  const response = await fetch(`${endpoint}/v1/images`, {
    method: "POST",
    headers: { "x-api-key": key, "content-type": "application/json" },
    body: JSON.stringify({ name: "curl", diskFormat: "raw", containerFormat: "bare" }),
  });
  const { id, upload } = await response.json();
  const fields = Object.entries(upload.fields).flatMap(([name, value]) => ["--form-string", `${name}=${value}`]);
  const started = performance.now();
  await promisify(execFile)("curl", ["-fsS", "--noproxy", "*", ...fields, "-F", `file=@${path}`, upload.url]);
  const taken = (performance.now() - started) / 1000;
  await expectArrived(mock, id);
  return { seconds: taken };
}

export async function upload() {
  const path = join(scratch, "disk.raw");
  const block = randomBytes(BLOCK);
  for (let written = 0; written < BYTES; written += BLOCK) appendFileSync(path, block);
  const hcl = `${FROSTMOLN}resource "frostmoln_image" "it" {\nname = "it"\nsource_file = "${path}"\ndisk_format = "raw"\n}\n`;
  let peak = 0;

  async function withProvider(mock) {
    const made = await project(hcl, { env: mock.env });
    const { result, peakMib } = await usageOf(made, "apply -auto-approve");
    peak = Math.max(peak, peakMib);
    await expectArrived(mock, made.state().resources[0].instances[0].attributes.id);
    return result;
  }

  const [ours, curl] = await race(
    3,
    () => withMock(withProvider),
    () => withMock((mock) => withCurl(mock, path)),
  );
  rmSync(path);
  return [
    [
      "`apply`, one 2 GiB image",
      `${seconds(ours)}, ${peak.toFixed(0)} MiB`,
      `\`curl\`, the upload alone: ${seconds(curl)}`,
      `${times(ours / curl)} its time`,
      "1.5×, 150 MiB",
      ours / curl <= 1.5 && peak < 150,
    ],
  ];
}
