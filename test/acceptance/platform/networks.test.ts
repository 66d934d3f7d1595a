import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:tls";
import { promisify } from "node:util";
import { expect, inject, onTestFinished, test } from "vitest";
import { cloud } from "../../support/cloud";
import { certificate, httpProxy, LOGIN, listen, socksProxy, tunnel } from "../../support/company-network";
import { startSshd } from "../../support/sshd";

const LOOKUP = 'data "frostmoln_flavor" "it" { name = "gp1.small" }';

test("a company's authority is trusted once it is named, also through a proxy", async () => {
  const { tf, mock } = await cloud();
  const authority = certificate("authority");
  const front = createServer(certificate("localhost", authority, "api.test"), (client) =>
    tunnel(client, Number(new URL(mock.endpoint).port)),
  );
  const { port } = await listen(front);
  tf.env.FROSTMOLN_API_ENDPOINT = `https://localhost:${port}/api`;
  tf.configure(LOOKUP);
  expect(await tf.fails("plan")).toMatch(/not from a trusted authority .* SSL_CERT_FILE/);

  tf.env.NODE_EXTRA_CA_CERTS = authority.path;
  await tf.ok("plan");
  delete tf.env.NODE_EXTRA_CA_CERTS;

  Object.assign(tf.env, { SSL_CERT_FILE: authority.path, FROSTMOLN_API_ENDPOINT: `https://api.test:${port}/api` });
  for (const [scheme, proxy] of [
    ["socks5h", await socksProxy()],
    ["http", await httpProxy()],
  ]) {
    tf.env.HTTPS_PROXY = `${scheme}://${LOGIN}@127.0.0.1:${proxy.port}`;
    await tf.ok("plan");
    expect(proxy.requests).toContain(`api.test:${port}`);
  }
});

test.each([
  ["with 4 GB of address space", "ulimit -v 4000000", "raise the limit (ulimit -v)"],
  ["without WebAssembly", "export NODE_OPTIONS=--jitless", "take --jitless out of NODE_OPTIONS"],
])("%s, a host is reached, and the API says why it cannot be", async (_, limit, cure) => {
  const { tf } = await cloud();
  // ssh2 has this cipher's checksum in WebAssembly.
  const { host, port, user, key, home, stop } = await startSshd({ config: ["Ciphers chacha20-poly1305@openssh.com"] });
  onTestFinished(stop);
  const ssh = { host, port, user, private_key_path: key.path };
  const content = "0123456789".repeat(10_000);
  tf.configure("");
  tf.write(
    "file.tf.json",
    JSON.stringify({ resource: { frostmoln_file: { it: { content, destination: "~/it", ssh } } } }),
  );
  const command = ["-c", `${limit} && exec "$0" apply -auto-approve -no-color`, inject("clis").default];
  const apply = () => promisify(execFile)("sh", command, { cwd: tf.dir, env: tf.env });
  await apply();
  expect(readFileSync(`${home}/it`, "utf8")).toBe(content);

  tf.configure(LOOKUP);
  const { stderr } = await apply().catch((error) => error);
  expect(stderr.replace(/\s+/g, " ")).toMatch(/HTTP needs WebAssembly, which [^.]+\./);
  expect(stderr.replace(/\s+/g, " ")).toContain(cure);
});
