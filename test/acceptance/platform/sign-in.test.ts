import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cloud, instance, providerBlock, WEB } from "../../support/cloud";
import { workspace } from "../../support/terraform";

const LOOKUP = 'data "frostmoln_images" "all" {}\n';

function writeCliFile(tf, text) {
  const file = join(tf.home, ".fm/config.yaml");
  mkdirSync(join(tf.home, ".fm"), { recursive: true });
  writeFileSync(file, text, { mode: 0o600 });
  return file;
}

const loginFile = ({ access_token, refresh_token, expires_at }) => `# my settings
region: sweden
current_context: work
contexts:
  work:
    tenant: kept # and its comment
    credentials:
      access_token: ${access_token}
      refresh_token: ${refresh_token}
      expires_at: ${expires_at}
future_key: [1, 2]
`;

const grants = async (mock) =>
  (await mock.requests()).filter(({ method, path }) => method === "POST" && path.includes("token"));

test("an attribute beats its variable, which beats the CLI file, and a rejected key never falls through", async () => {
  const { tf, mock } = await cloud();
  const [, other] = await mock.control("GET", "/tenants");
  const file = writeCliFile(tf, `credentials:\n  api_key: ${mock.apiKey}\n`);
  const tenantSeenWith = async (settings) => {
    tf.configure(providerBlock(settings) + LOOKUP);
    await mock.forgetRequests();
    const { text } = await tf.ok("plan");
    return { text, tenant: (await mock.requests()).at(-1).path.split("/")[4] };
  };
  expect((await tenantSeenWith(`api_key = "${other.apiKey}\\n"`)).tenant).toBe(other.id);
  expect((await mock.requests())[0].headers).toMatchObject({
    "frostmoln-id-format": "public",
    "user-agent": expect.stringContaining("frostmoln"),
  });
  expect((await mock.requests())[0].headers["x-fm-provider-version"]).toBeUndefined();

  tf.env.FROSTMOLN_API_KEY = "fmk_wrong";
  tf.configure(providerBlock('api_key = ""') + LOOKUP);
  const refusal = await tf.fails("plan");
  expect(refusal).toMatch(/AUTHENTICATION_REQUIRED.*FROSTMOLN_API_KEY was rejected/);
  expect(refusal).not.toContain("fmk_wrong");

  tf.env.FROSTMOLN_API_KEY = "";
  chmodSync(file, 0o644);
  expect(await tenantSeenWith("")).toEqual({ tenant: mock.tenantId, text: expect.stringContaining("chmod 600") });
});

test("each bad setting gets an error that names it", async () => {
  const { tf, mock } = await cloud();
  const [, other] = await mock.control("GET", "/tenants");
  const origin = new URL(mock.endpoint).origin;
  for (const [settings, env, message] of [
    ['api_endpoint = ""', {}, "api_endpoint is not an http or https URL"],
    [
      'api_endpoint = "http://me:hunter2@127.0.0.1:1/api?token=hunter2"',
      {},
      /Cannot reach http:\/\/127.0.0.1:1: .* Check api_endpoint/,
    ],
    [`api_endpoint = "${origin}"`, {}, `set api_endpoint to ${origin}/api`],
    [`tenant_id = "${other.id}"`, {}, /tenant_id is ten_\w+, but the API key from FROSTMOLN_API_KEY belongs to/],
    ["", { FROSTMOLN_USE_CLI_CONFIG: "yes" }, "Invalid FROSTMOLN_USE_CLI_CONFIG"],
    [
      "use_cli_config = false",
      { FROSTMOLN_USE_CLI_CONFIG: "", FROSTMOLN_API_KEY: "" },
      "switched off by use_cli_config",
    ],
    ["", {}, "No Frostmoln credential was found. Set api_key"],
  ]) {
    Object.assign(tf.env, env);
    tf.configure(providerBlock(settings) + LOOKUP);
    const text = await tf.fails("plan");
    expect(text).toMatch(message);
    expect(text).not.toContain("hunter2");
  }
});

test("a CLI login is renewed when it is due and after a 401, and the file keeps its comments and keys", async () => {
  const { tf, mock } = await cloud();
  const [, other] = await mock.control("GET", "/tenants");
  const login = await mock.control("POST", "/logins", { lifetime: -1000 });
  const file = writeCliFile(tf, `\ufeff\r\n${loginFile(login).replaceAll("\n", "\r\n\r\n")}`);
  Object.assign(tf.env, { FROSTMOLN_API_KEY: "", FROSTMOLN_TENANT_ID: other.id, TF_LOG: "trace" });
  tf.configure(LOOKUP);
  const { text } = await tf.apply();
  expect(tf.stateText()).toContain("other-private");
  expect(await grants(mock)).toHaveLength(1);

  const rewritten = readFileSync(file, "utf8");
  for (const kept of ["# my settings\r\n", "region: sweden", "tenant: kept # and its comment", "future_key"])
    expect(rewritten).toContain(kept);
  expect(rewritten).not.toContain(login.refresh_token);
  for (const [, token] of (rewritten + loginFile(login)).matchAll(/_token: (\S+)/g)) expect(text).not.toContain(token);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(existsSync(`${file}.lock`)).toBe(false);

  await mock.control("POST", "/logins/expire");
  await tf.ok("plan");
  expect((await grants(mock)).map(({ status }) => status)).toEqual([200, 200]);

  writeCliFile(tf, loginFile(login));
  expect(await tf.fails("plan")).toMatch(/context work.*invalid_grant.*fm auth login/);
});

test.each([true, false])(
  "runs at once never spend one refresh token twice (expiry sent: %s)",
  async (sendExpiresIn) => {
    const { tf, mock } = await cloud({ latency: 150, sendExpiresIn });
    const file = writeCliFile(tf, loginFile(await mock.control("POST", "/logins", { lifetime: -1000 })));
    const runs = [1, 2, 3].map(() =>
      workspace({ env: { FROSTMOLN_API_ENDPOINT: mock.endpoint, FROSTMOLN_CLI_CONFIG: file } }),
    );
    for (const run of runs) run.configure(LOOKUP);
    await Promise.all(runs.map((run) => run.ok("plan")));
    const spent = (await grants(mock)).map(({ body }) => JSON.stringify(body));
    expect(spent.length).toBeGreaterThan(0);
    expect(new Set(spent).size).toBe(spent.length);
  },
);

test.each(["api_key", "api_endpoint", "tenant_id", "cli_context"])(
  "an unknown %s never falls back",
  async (setting) => {
    const { tf, mock, deploy } = await cloud();
    await deploy(instance());
    const value = { api_key: mock.apiKey, api_endpoint: mock.endpoint, tenant_id: mock.tenantId, cli_context: "" }[
      setting
    ];
    const unknown = `resource "terraform_data" "later" {\ninput = "${value}"\n}\n${providerBlock(`${setting} = terraform_data.later.output`)}`;
    await mock.forgetRequests();

    tf.configure(unknown + instance() + LOOKUP);
    expect(await tf.fails("plan")).toContain(`${setting} will only be known during apply`);
    tf.configure(unknown + instance({ name: "renamed" }));
    expect((await tf.ok("plan", "-out=saved.tfplan")).text).toContain("Not refreshed");
    expect(await mock.requests()).toEqual([]);

    await tf.ok("apply", "saved.tfplan");
    expect((await mock.object("instances", tf.attributes(WEB).id)).name).toBe("renamed");
  },
);

test("HTTPS_PROXY and HTTP_PROXY are used unless the host is loopback", async () => {
  const { tf, mock } = await cloud();
  const tunnels = [];
  // Only the proxy resolves this name.
  const far = new URL(mock.endpoint.replace("127.0.0.1", "api.test"));
  const proxy = createServer().on("connect", (request, client) => {
    tunnels.push(request.url);
    client.on("error", () => {});
    if (request.url !== far.host) return client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const server = connect(new URL(mock.endpoint).port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client.pipe(server.on("error", () => {})).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}`;

  tf.configure(providerBlock('api_endpoint = "https://api.test:1/api"') + LOOKUP);
  tf.env.HTTPS_PROXY = url;
  expect(await tf.fails("plan")).toContain("403");
  expect(tunnels.splice(0)).toEqual(["api.test:1"]);

  tf.configure(providerBlock(`api_endpoint = "${far}"`) + LOOKUP);
  tf.env.HTTP_PROXY = url;
  await tf.ok("plan");
  expect(tunnels.splice(0)).toContain(far.host);

  tf.configure(LOOKUP);
  await tf.ok("plan");
  expect(tunnels).toEqual([]);
});
