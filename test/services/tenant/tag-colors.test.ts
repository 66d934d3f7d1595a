import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

const COLOR = "frostmoln_tag_color.it";
const rule = (values = {}) => ({ key: "env", color: "#336699", ...values });

test("any value and the empty value are two rules, and one plan asks for the organization once", async () => {
  const { tf, mock, deploy } = await inProcess();
  const both = { [COLOR]: rule(), "frostmoln_tag_color.empty": rule({ value: "" }) };
  await tf.configure(both).plan();
  expect((await mock.requests()).filter(({ path }) => path.endsWith("/tag-colors"))).toHaveLength(1);
  await deploy(both);
  await deploy({ ...both, "data.frostmoln_tag_colors.it": {} });
  const { organization_id, rules } = tf.attributes("data.frostmoln_tag_colors.it");
  expect([organization_id, rules.map(({ value }) => value)]).toEqual([
    tf.attributes(COLOR).organization_id,
    [null, ""],
  ]);
});

test("a change between any value and the empty value is sent, imported and seen as drift", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { id } = await mock.seed("tagColors", rule({ value: "" }));
  tf.configure({ [COLOR]: rule({ value: "" }) });
  expect((await tf.apply({ import: { [COLOR]: id } })).actions).toEqual({});
  await deploy({ [COLOR]: rule() });
  expect((await mock.object("tagColors", id)).value).toBeNull();
  await mock.patch("tagColors", id, { value: "" });
  expect((await tf.plan()).actions).toEqual({ [COLOR]: "update" });
});

test("a rule that exists is not adopted, and the error gives its import ID", async () => {
  const { tf, mock } = await inProcess();
  const { id, organizationId } = await mock.seed("tagColors", rule({ color: "#000000" }));
  expect(await tf.configure({ [COLOR]: rule() }).fails("apply")).toContain(`${organizationId}/${id}`);
  expect(tf.instances()).toEqual({});
});

test("an unknown organization stops a create, but not a rule that exists", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ [COLOR]: rule() });
  await mock.set({ sendOrganizationId: false });
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(await tf.fails("plan")).toContain("Set organization_id");
});

test("a rule stays in its organization when the provider's tenant changes", async () => {
  const { tf, deploy, signIn } = await inProcess();
  await signIn();
  await deploy({ [COLOR]: rule() });
  tf.configure({ [COLOR]: rule(), provider: { tenant_id: "22222222-0000-4000-8000-000000000002" } });
  const { actions, warnings } = await tf.plan();
  expect([actions, warnings]).toEqual([{}, [expect.stringContaining("not in the tenant's organization")]]);
  expect(await tf.fails("plan", { replace: [COLOR] })).toContain("would be in another organization");
});

test.each([
  [{ color: "red" }, "six hexadecimal digits"],
  [{ key: "frostmoln-x" }, "reserves"],
  [{ value: "a\u200bb" }, "invisible"],
  [{ organization_id: "acme" }, "org_"],
])("%j is refused at validation", async (values, message) => {
  const { tf } = await inProcess();
  expect(await tf.configure({ [COLOR]: rule(values) }).fails("validate")).toContain(message);
});
