// Each service's cases together, through real Terraform. test/suite does much more with each, in process.
import { expect, onTestFinished, test } from "vitest";
import { casesOf, SERVICES } from "../../suite/cases";
import { plain, storedValues } from "../../suite/seen";
import { cloud } from "../../support/cloud";
import { temporaryFiles, userLogin } from "../../support/in-process/files";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

test.each(SERVICES)("%s: create, empty plan, update, import and destroy", async (service) => {
  const { tf, mock } = await cloud({ cli: "modern", pageSize: 2 });
  const { file, remove } = temporaryFiles();
  onTestFinished(remove);
  const cases = [];
  for (const typeCase of casesOf(service)) cases.push({ ...typeCase, ...(await typeCase.setUp(mock, { file })) });
  const provider = cases.some(({ signedIn }) => signedIn) ? await userLogin(mock, file) : {};
  if (provider.cli_config_path) tf.env.FROSTMOLN_API_KEY = "";

  // JSON syntax writes blocks and attributes alike.
  function deploy(imports = []) {
    const resource = Object.fromEntries(cases.map(({ type, values }) => [type, { it: values }]));
    const configuration = { provider: { frostmoln: provider }, resource, import: imports };
    tf.write("main.tf.json", JSON.stringify(configuration).replace(/([$%])\{/g, "$1$1{"));
    return tf.apply();
  }

  await deploy();
  await tf.expectEmptyPlan();

  for (const { values, updates, together = {} } of cases) Object.assign(values, updates, ...Object.values(together));
  const updated = cases.filter(({ updates }) => Object.keys(updates).length > 0);
  expect((await deploy()).text).toContain(`0 added, ${updated.length} changed, 0 destroyed`);
  const before = tf.instances();
  for (const each of cases) {
    const { attributes } = before[each.address];
    expect(plain(attributes)).toMatchObject(plain(storedValues(each, each.values)));
    expect(await each.find(mock, attributes), each.type).toBeTruthy();
  }

  // Every other one goes by its identity.
  const imported = cases.filter(({ importId }) => importId);
  const imports = imported.map(({ address, importId }, index) => {
    const { attributes, identity } = before[address];
    return index % 2 === 0 ? { to: address, identity } : { to: address, id: importId(attributes, identity) };
  });
  const kept = tf.rawState().resources.filter(({ type }) => !imported.some((each) => each.type === type));
  tf.write("terraform.tfstate", JSON.stringify({ ...tf.rawState(), resources: kept }));
  const { text } = await deploy(imports);
  expect(text).toMatch(/0 added, \d+ changed, 0 destroyed/);
  for (const { address } of imported) {
    const { attributes, identity } = tf.instances()[address];
    expect([attributes.id, identity]).toEqual([before[address].attributes.id, before[address].identity]);
  }

  await tf.destroy();
  expect(tf.instances()).toEqual({});
  for (const { address, find, outlivesDestroy } of cases) {
    expect(Boolean(await find(mock, before[address].attributes)), address).toBe(Boolean(outlivesDestroy));
  }
});
