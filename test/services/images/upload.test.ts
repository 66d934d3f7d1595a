// Uploads over real sockets, through real Terraform.
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startMock } from "../../../src/mock/server";
import { cloud, resource } from "../../support/cloud";
import { mockControl } from "../../support/mock-control";
import { workspace } from "../../support/terraform";

const IMAGE = "frostmoln_image.it";
const configuration = resource(IMAGE, { name: "it", source_file: 'a "disk".raw', disk_format: "raw" });

/** Loopback never goes through a proxy, so the mock gets a name of the same length, which only the proxy resolves. */
const offLoopback = (text) => text.replaceAll("127.0.0.1", "mock.test");

/** Terraform behind a proxy that tunnels to the mock's two origins. `onUpload` takes over the tunnel of an upload. */
async function behindProxy(onUpload) {
  const server = await startMock({ operationTime: 0 });
  const endpoint = new URL(server.endpoint);
  const sockets = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    const { port } = new URL(`http://${url}`);
    const upstream = connect(Number(port), "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    sockets.push(
      client.on("error", () => {}),
      upstream.on("error", () => {}),
    );
    upstream.on("data", (chunk) => client.write(offLoopback(chunk.toString("latin1")), "latin1"));
    if (port === endpoint.port) client.pipe(upstream);
    else onUpload(client, upstream);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    for (const socket of sockets) socket.destroy();
    proxy.close();
    await server.close();
  });
  const http_proxy = `http://127.0.0.1:${proxy.address().port}`;
  const env = {
    FROSTMOLN_API_ENDPOINT: offLoopback(server.endpoint),
    FROSTMOLN_API_KEY: server.apiKey,
    http_proxy,
    no_proxy: "",
    NO_PROXY: "",
  };
  const tf = workspace({ env });
  tf.configure(configuration);
  tf.write('a "disk".raw', "");
  return { tf, apiKey: server.apiKey, mock: mockControl(server.controlUrl), path: join(tf.dir, 'a "disk".raw') };
}

test("an upload goes through the proxy, with its exact length and no credential", async () => {
  const sent = [];
  const { tf, path, apiKey } = await behindProxy((client, upstream) =>
    client.on("data", (chunk) => sent.push(chunk)).pipe(upstream),
  );
  const disk = randomBytes(2.5 * 2 ** 20);
  appendFileSync(path, disk);
  await tf.apply();
  expect(tf.attributes(IMAGE).checksum).toBe(createHash("md5").update(disk).digest("hex"));
  const request = Buffer.concat(sent).toString("latin1");
  const bodyAt = request.indexOf("\r\n\r\n") + 4;
  expect(request.slice(0, bodyAt)).toContain(`content-length: ${request.length - bodyAt}\r\n`);
  expect(request.slice(0, bodyAt)).not.toMatch(/authorization|api-key|transfer-encoding/i);
  expect(request).not.toContain(apiKey);
});

test("Ctrl-C stops an upload that has stalled, with the image in state", async () => {
  const { tf, mock, path } = await behindProxy((client) => client.once("readable", () => run.interrupt()));
  truncateSync(path, 2 ** 28);
  const run = tf.start("apply", "-auto-approve");
  expect((await run.done).text).toContain("The upload was not finished");
  expect(await mock.objects("images")).toMatchObject([{ id: tf.attributes(IMAGE).id, status: "queued" }]);
});

test("a file that changes during its upload is not imported", async () => {
  const { tf, mock, path } = await behindProxy((client, upstream) =>
    client.once("data", () => truncateSync(path, 1)).pipe(upstream),
  );
  truncateSync(path, 2 ** 28);
  expect(await tf.fails("apply")).toContain("changed while it was being read");
  expect(await mock.objects("images")).toMatchObject([{ status: "queued" }]);
});

test("a redirect of an upload is not followed", async () => {
  const { tf, mock } = await cloud();
  tf.configure(configuration);
  tf.write('a "disk".raw', "a disk");
  await mock.fault({ method: "POST", path: "^/_uploads/", kind: "redirect", url: "/_uploads/elsewhere" });
  expect(await tf.fails("apply")).toContain("redirect, which was not followed");
  expect((await mock.writes()).join()).not.toMatch(/elsewhere|import/);
});
