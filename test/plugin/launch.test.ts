import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { connect } from "node:http2";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { connect as connectTls } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { makeCertificate } from "../../src/plugin/certificate";
import { version } from "../../src/version";
import { cloud, instance } from "../support/cloud";
import { providerExecutable, scratchDirectory } from "../support/terraform";

const AS_TERRAFORM = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "5,6",
};

/** Starts the provider, and gives the first line of its output that matches. */
async function launch(args, env, pattern) {
  const child = spawn(providerExecutable(), args, { env: { PATH: process.env.PATH, ...env } });
  onTestFinished(() => child.kill("SIGKILL"));
  for await (const line of createInterface(child.stdout)) if (pattern.test(line)) return { child, line };
}

/** Whether the provider answers a gRPC call from a client with this certificate. */
function answers(path, method, identity = undefined) {
  const options = {
    path,
    ALPNProtocols: ["h2"],
    rejectUnauthorized: false,
    cert: identity?.pem,
    key: identity?.privateKey,
  };
  const session = connect("https://localhost", { createConnection: () => connectTls(options) }).on("error", () => {});
  const call = session.request({
    ":method": "POST",
    ":path": method,
    "content-type": "application/grpc",
    te: "trailers",
  });
  return new Promise((resolve) => {
    call
      .on("data", () => resolve(true))
      .on("error", () => {})
      .on("close", () => resolve(false));
    call.end(Buffer.alloc(5));
  }).finally(() => session.destroy());
}

test("only the holder of Terraform's certificate is served, Ctrl-C is ignored, and Shutdown cleans up", async () => {
  const terraform = makeCertificate();
  const tooLong = join(scratchDirectory(), "x".repeat(100));
  const env = { ...AS_TERRAFORM, PLUGIN_CLIENT_CERT: String(terraform.pem), PLUGIN_UNIX_SOCKET_DIR: tooLong };
  const { child, line } = await launch([], env, /./);
  expect(line).toMatch(/^1\|6\|unix\|\/[^|]+\|grpc\|[A-Za-z0-9+/]+$/);
  const socket = line.split("|")[3];
  expect(statSync(dirname(socket)).mode & 0o777).toBe(0o700);

  child.kill("SIGINT");
  const schema = "/tfplugin6.Provider/GetProviderSchema";
  expect(await answers(socket, schema)).toBe(false);
  expect(await answers(socket, schema, makeCertificate())).toBe(false);
  expect(await answers(socket, schema, terraform)).toBe(true);

  const exit = once(child, "exit");
  await answers(socket, "/plugin.GRPCController/Shutdown", terraform);
  expect(await exit).toEqual([0, null]);
  expect(existsSync(dirname(socket))).toBe(false);
});

test("under --debug, one process serves several runs", async () => {
  const { tf, mock, deploy } = await cloud();
  const { child, line } = await launch(["--debug"], tf.env, /TF_REATTACH_PROVIDERS=/);
  // Only the debugged process has the key.
  Object.assign(tf.env, { TF_REATTACH_PROVIDERS: line.split("'")[1], FROSTMOLN_API_KEY: "" });
  await deploy(instance());
  await tf.destroy();
  expect((await mock.writes()).length).toBe(2);
  expect(child.exitCode).toBeNull();
});

test.each([
  ["with", ""],
  ["without", "1"],
])("requests are logged under TF_LOG at the debug level, %s TLS", async (_, disabled) => {
  const { tf, deploy } = await cloud();
  Object.assign(tf.env, { TF_LOG: "debug", TF_DISABLE_PLUGIN_TLS: disabled });
  expect((await deploy(instance())).stderr).toMatch(
    /\[DEBUG\] provider\.terraform-provider-frostmoln: POST \S+\/instances: HTTP 202/,
  );
});

test("the code cache is private, and a directory that others can write is not used", async () => {
  const { tf } = await cloud();
  delete tf.env.XDG_CACHE_HOME;
  tf.configure(instance());
  await tf.ok("validate");
  const directory = join(tf.home, ".cache/terraform-provider-frostmoln");
  const stamps = () => readdirSync(directory).map((name) => statSync(join(directory, name)).mtimeMs);
  expect(statSync(directory).mode & 0o777).toBe(0o700);
  const before = stamps();
  expect(before.length).toBeGreaterThan(0);
  chmodSync(directory, 0o777);
  await tf.ok("validate");
  expect(stamps()).toEqual(before);
});

test("a person who runs it gets help, and a mistake gets no stack trace", async () => {
  const run = (...args) => spawnSync(providerExecutable(), args, { encoding: "utf8" });
  expect(run("--version")).toMatchObject({ status: 0, stdout: `${version}\n` });
  expect(run("--help")).toMatchObject({ status: 0, stdout: expect.stringContaining("install [--dir DIR]") });
  expect(run()).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("This is a plugin") });
  for (const args of [
    ["mock", "--port", "many"],
    ["install", "--folder"],
  ]) {
    expect(run(...args)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^terraform-provider-frostmoln: (?!.*\n\s+at )/s),
    });
  }
  const { line } = await launch(["mock"], {}, /ENDPOINT/);
  expect(line).toMatch(/^FROSTMOLN_API_ENDPOINT=http:\/\/127\.0\.0\.1:\d+\/api$/);
});
