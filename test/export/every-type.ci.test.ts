// A tenant that holds every type goes through the built command, Terraform and OpenTofu.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { frostmoln } from "../../src/provider";
import { throwawayCertificate } from "../services/appgw/set-up";
import { CASES } from "../suite/cases";
import { cloud } from "../support/cloud";
import { providerSchemas } from "../support/in-process";
import { temporaryFiles, userLogin } from "../support/in-process/files";
import { handlersFor } from "../support/in-process/provider-process";
import { createTerraform } from "../support/in-process/terraform";
import { workspace } from "../support/terraform";
import { addressesIn, exportInto } from "./support";
import { WIRED_ESTATE } from "./wired-estate";

/** The API shows nothing of these. */
const RUNS = ["appgw_config_apply", "appgw_waf_policy_publication", "webserver_deployment"];

/** A mock, and the environment of a user who is signed in to it, since an API key may not write policies. */
async function tenant(settings = {}) {
  const { mock } = await cloud(settings);
  const { file, remove } = temporaryFiles();
  onTestFinished(remove);
  const login = await userLogin(mock, file);
  // Each tenant of the mock starts with an image of its own.
  for (const { id, visibility } of await mock.control("GET", "/objects/images")) {
    if (visibility === "private") await mock.remove("images", id);
  }
  const env = { FROSTMOLN_API_ENDPOINT: mock.endpoint, FROSTMOLN_CLI_CONFIG: login.cli_config_path };
  return { mock, file, login, env };
}

/** Each type's case, and all that it stands on. */
async function fullTenant() {
  const { mock, file, login, env } = await tenant({ appgwHeaderValues: true });
  const configuration = { ...WIRED_ESTATE };
  for (const { address, setUp } of Object.values(CASES)) configuration[address] = (await setUp(mock, { file })).values;
  const providerDefaults = { api_endpoint: mock.endpoint, ...login };
  const [launch, schemas, clock] = [handlersFor(frostmoln), await providerSchemas(), { during: (work) => work }];
  await createTerraform({ launch, schemas, clock, providerDefaults }).configure(configuration).apply();
  await mock.forgetRequests();
  return { mock, env, configuration };
}

function valuesFor(variables, file) {
  const { chain_pem, private_key_pem } = throwawayCertificate();
  const byEnding = { chain_pem, private_key_pem, source_file: file("disk.raw", "a disk"), user_data: "#!/bin/sh\n" };
  const names = [...variables.matchAll(/^variable "(\w+)"/gm)].map(([, name]) => name);
  const valueFor = (name) => Object.entries(byEnding).find(([ending]) => name.endsWith(ending))?.[1] ?? "given";
  return Object.fromEntries(names.map((name) => [name, valueFor(name)]));
}

const summaryOf = ({ text }) => /Plan: [^.]*/.exec(text)?.[0];
const onlyImports = (count) => `Plan: ${count} to import, 0 to add, 0 to change, 0 to destroy`;

test("every type is exported, imports with no change, and is built again elsewhere", async () => {
  const { mock, env, configuration } = await fullTenant();
  const tf = workspace({ cli: "modern", env });
  const files = await exportInto(tf);
  const addresses = addressesIn(files);
  const types = Object.values(CASES).flatMap(({ name, type }) => (RUNS.includes(name) ? [] : type));
  expect([...new Set(addresses.map((address) => address.split(".")[0]))].sort()).toEqual(types.sort());

  const requests = await mock.requests();
  expect(requests.filter(({ method }) => method !== "GET")).toEqual([]);
  expect(requests.filter(({ path }) => /\/secrets\/|\/kubeconfig|\/users\/.*\/credentials/.test(path))).toEqual([]);
  const secrets = Object.values(CASES).flatMap(({ address, schema }) =>
    Object.entries(configuration[address])
      .filter(([name]) => schema.attributes[name]?.sensitive)
      .flatMap(([, value]) => (typeof value === "string" ? value.trim().split("\n").slice(-2) : Object.values(value))),
  );
  expect(secrets).toContain("hush");
  const text = Object.values(files).join("");
  expect(secrets.filter((secret) => text.includes(`"${secret}`) || text.includes(`${secret}\n`))).toEqual([]);

  await tf.ok("fmt", "-check", "-diff");
  expect(summaryOf(await tf.ok("plan"))).toBe(onlyImports(addresses.length));
  const tofu = workspace({ cli: "tofu", env });
  for (const [name, content] of Object.entries(files)) tofu.write(name, content);
  expect(summaryOf(await tofu.ok("plan"))).toBe(onlyImports(addresses.length));

  // OpenTofu generates configuration without asking the provider, and cannot write the values of a route's headers.
  const imports = files["imports.tf"].split("\n\n").filter((block) => /^import \{\n(?!.*appgw_route\.)/.test(block));
  const oneOfEach = [...new Map(imports.map((block) => [/to = \w+/.exec(block)[0], block])).values()];
  const generating = workspace({ cli: "tofu", env });
  generating.write("imports.tf", oneOfEach.join("\n").replaceAll("import {", "import {\nprovider = frostmoln"));
  expect(summaryOf(await generating.ok("plan", "-generate-config-out=new.tf"))).toBe(onlyImports(oneOfEach.length));

  // No resource makes an instance's second port, so a copy cannot have what is set on one.
  for (const { id, ports } of await mock.objects("instances")) {
    if (ports.length > 1) await mock.remove("instances", id);
  }
  const original = await exportInto(tf);
  const empty = await tenant({ seed: 2 });
  Object.assign(tf.env, empty.env);
  rmSync(join(tf.dir, "imports.tf"));
  tf.write("terraform.tfvars.json", JSON.stringify(valuesFor(original["variables.tf"], empty.file)));
  await tf.apply("-parallelism=50");
  const copy = await exportInto(workspace({ env: empty.env }));
  expect(Object.keys(copy)).toEqual(Object.keys(original));
  for (const name of Object.keys(original)) {
    if (name !== "imports.tf") expect(copy[name], name).toBe(original[name]);
  }
});
