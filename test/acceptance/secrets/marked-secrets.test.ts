// Plants a marked value in every secret that the schema has, and searches all that Terraform shows and stores.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { cloud } from "../../support/cloud";
import { servedSchema } from "../../support/schema";
import { startSshd } from "../../support/sshd";
import { carelessGateway } from "./careless-gateway";
import { everySecret, HEALTHY, ref } from "./every-secret";
import { holds, holdsDigest, piecesOf } from "./marks";
import { blocksWith, isSaidToBeStored, plant, secretAttributes, valueAt } from "./planting";

const WITNESS = "witness.json";
const TRIGGER = "terraform_data.trigger";
const CREDENTIALS = ["api_key", "s3_credential", "container_registry_credential"].map((type) => `frostmoln_${type}.it`);

/** Runs the action, and writes every ephemeral resource to the host, where the test can see what each gave. */
function consumers(blocks, host) {
  const opened = Object.keys(blocks).filter((address) => address.startsWith("ephemeral."));
  const content_wo = ref(`jsonencode({ ${opened.map((address) => `"${address}" = ${address}`).join(", ")} })`);
  const action_trigger = { events: ["after_create"], actions: ["action.frostmoln_remote_exec.it"] };
  return {
    variable: { round: {}, ssh_timeout: {} },
    resource: {
      terraform_data: { trigger: { lifecycle: { action_trigger } } },
      frostmoln_file: {
        witness: { destination: WITNESS, content_wo, content_wo_version: ref("var.round"), ssh: { host } },
      },
    },
  };
}

/** A state's text without the attributes that may hold a secret. */
function restOf(stateText, mayHold) {
  const state = JSON.parse(stateText || "{}");
  for (const { mode, type, instances } of state.resources ?? []) {
    const kind = mode === "data" ? "data" : "resource";
    for (const { path } of mayHold.filter((one) => one.kind === kind && one.type === type)) {
      for (const { attributes } of instances) delete valueAt(attributes, path.slice(0, -1))?.[path.at(-1)];
    }
  }
  // Private state is base64 inside base64.
  return JSON.stringify(state, (key, value) => (key === "private" ? atob(value) : value));
}

test("no secret is shown or logged, and each is stored only where its page says so", async () => {
  const { tf, mock } = await cloud({ cli: "modern" });
  const sshd = await startSshd({ config: ["MaxStartups 100"] });
  onTestFinished(sshd.stop);
  const gateway = await carelessGateway(mock.endpoint);
  const attributes = secretAttributes(await servedSchema(tf));
  const { blocks, inFiles } = await everySecret(mock, sshd, gateway.endpoint);
  const { configuration, env, planted } = plant(blocks, attributes);
  tf.write("main.tf.json", JSON.stringify([...configuration, consumers(blocks, sshd.host)], null, 2));
  Object.assign(tf.env, env, { FROSTMOLN_API_KEY: "", TF_LOG_PROVIDER: "trace" });
  Object.assign(tf.env, { TF_VAR_round: "1", TF_VAR_ssh_timeout: "2m" });

  const [outputs, states, plans] = [new Map(), new Map(), new Map()];
  async function step(title, code, ...args) {
    const { code: actual, text } = await tf.run(...args);
    expect(actual, `${title}: ${text}`).toBe(code);
    expect(text, "the provider's log is on").toMatch(/\[DEBUG\] provider\S+ GET \S+ HTTP 200/);
    outputs.set(`the output or log of ${title}`, text);
    states.set(`the state after ${title}`, tf.stateText());
    return text;
  }
  async function savePlan(title, ...args) {
    await step(title, 0, "plan", "-out=saved.tfplan", ...args);
    const files = Object.values(unzipSync(readFileSync(join(tf.dir, "saved.tfplan"))));
    plans.set(`the file of ${title}`, Buffer.concat(files).toString());
  }

  // Every write is refused with a quotation of it, and every command fails after it has printed its secret.
  await savePlan("the first plan");
  gateway.faults = { quote: (method) => method !== "GET" && 400 };
  const refused = await step("the refused apply", 1, "apply", "saved.tfplan");
  expect(refused).toMatch(/QUOTED: cannot take \[redacted\].*"secretValue":"?\[redacted\]/);

  // Now it works, though the first try of each write meets a quotation that is only logged.
  const tried = new Set();
  gateway.faults = { quote: (method, url) => method !== "GET" && !tried.has(url) && tried.add(url) && 429 };
  writeFileSync(join(sshd.home, HEALTHY), "");
  expect(await step("the good apply", 0, "apply", "-auto-approve", `-replace=${TRIGGER}`)).toContain(
    "Trying again: QUOTED",
  );
  const stored = tf.instances();
  const witness = JSON.parse(readFileSync(join(sshd.home, WITNESS), "utf8"));

  // Write-only values are sent again and credentials are made again, while replies are garbled and logins refused.
  gateway.faults = {};
  tf.env.TF_VAR_round = "2";
  await savePlan("the second plan", ...[TRIGGER, ...CREDENTIALS].map((address) => `-replace=${address}`));
  gateway.faults = { garble: true, quote: (method) => /^P(UT|ATCH)$/.test(method) && 400 };
  const { user_data_wo, console_password_wo } = blocks["resource.frostmoln_instance.wo"];
  const error = `cannot boot ${user_data_wo} ${btoa(user_data_wo)} with ${console_password_wo}`;
  await mock.fault({ method: "POST", path: "/instances$", kind: "failOperation", error });
  expect(await step("the garbled apply", 1, "apply", "saved.tfplan")).toContain("cannot boot");
  writeFileSync(join(sshd.directory, "authorized_keys"), "");
  tf.env.TF_VAR_ssh_timeout = "1s";
  await step("the garbled refresh", 1, "plan");

  const secrets = [
    ...planted.map(({ address, attribute, value }) => [`${address}.${attribute.path.join(".")}`, value]),
    ...inFiles,
    ...[...gateway.issued].map((value) => [`${value} from the platform`, value]),
  ].flatMap(([name, value]) => piecesOf(value).map((piece) => ({ name, value, piece })));
  const foundIn = (text) => secrets.filter(({ piece }) => holds(text, piece));
  const valuesOf = (attribute) =>
    blocksWith(blocks, attribute).map(([address]) => {
      const values = witness[address] ?? stored[address.replace(/^resource\./, "")]?.attributes;
      return JSON.stringify(valueAt(values, attribute.path) ?? null);
    });

  // What is in state or computed must be seen to hold a mark, which also shows that the search finds one.
  const inState = attributes.filter(({ isStored, kind }) => isStored && kind !== "action");
  const isMarked = (attribute) =>
    inState.includes(attribute) || attribute.computed
      ? valuesOf(attribute).some((text) => foundIn(text).length > 0)
      : planted.some((one) => one.attribute === attribute);
  const namesOf = (filter) => attributes.filter(filter).map(({ name }) => name);
  expect
    .soft(
      // `rendered` is made of plain arguments, which state holds as they are.
      namesOf((one) => !isMarked(one) && one.path.at(-1) !== "rendered"),
      "add these to every-secret.ts",
    )
    .toEqual([]);
  expect
    .soft(
      namesOf((one) => one.isStored && !isSaidToBeStored(one)),
      'say that each "is stored"',
    )
    .toEqual([]);

  const storedArguments = planted.filter(({ attribute }) => attribute.isStored).map(({ value }) => value);
  const mayBeKept = foundIn([...inState.flatMap(valuesOf), ...storedArguments].join());
  const leaks = (texts, search) =>
    [...texts].flatMap(([place, text]) => search(text).map(({ name }) => `${name} in ${place}`));
  const neverKept = secrets.filter((one) => !mayBeKept.includes(one));
  const keptIn = (text) => neverKept.filter(({ piece, value }) => holds(text, piece) || holdsDigest(text, value));

  expect.soft(leaks(outputs, foundIn)).toEqual([]);
  expect.soft(leaks([...plans, ...states], keptIn)).toEqual([]);
  expect.soft(leaks(states, (text) => foundIn(restOf(text, inState)))).toEqual([]);
}, 400_000);
