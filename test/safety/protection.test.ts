// Stored data is replaced only with consent, and a protected object is not destroyed at all.
import { expect, test } from "vitest";
import { PG, withNetwork } from "../services/databases/set-up";
import { CASES } from "../suite/cases";
import { begin, forEveryType, nonEmpty } from "../suite/subject";
import { inProcess, ref, UNKNOWN } from "../support/in-process";
import { seedManaged } from "../support/managed";

const HOLD_DATA =
  `apache_instance bucket dns_zone image kubernetes_cluster messaging_instance messaging_vhost mysql_backup
  mysql_instance nginx_instance postgres_backup postgres_instance redis_instance secret snapshot valkey_instance volume`.split(
    /\s+/,
  );
const holdsData = ({ name }) => HOLD_DATA.includes(name);
const canBeProtected = (typeCase) => holdsData(typeCase) || typeCase.name === "instance";

test("exactly the types that hold data have the two arguments, and the instance has one", () => {
  const having = (argument) =>
    Object.values(CASES)
      .filter(({ schema }) => argument in schema.attributes)
      .map(({ name }) => name);
  expect(having("allow_data_loss").sort()).toEqual(HOLD_DATA);
  expect(having("deletion_protection").sort()).toEqual([...HOLD_DATA, "instance"].sort());
});

async function created(typeCase, values = {}) {
  const subject = await begin(typeCase);
  await subject.configure(values).apply();
  await subject.mock.forgetRequests();
  return subject;
}

const editsOf = ({ typeCase, replacements }) =>
  nonEmpty(Object.entries(typeCase.name === "volume" ? { encrypted: true } : replacements));

forEveryType(
  "an edit that replaces it needs consent",
  async (typeCase) => {
    const subject = await created(typeCase);
    const { mock, address, configure } = subject;
    for (const [name, value] of editsOf(subject)) {
      const loss = new RegExp(`${name} changes.*That loses \\w`, "s");
      for (const allow_data_loss of [undefined, false, UNKNOWN]) {
        const text = await configure({ [name]: value, allow_data_loss }).fails("plan");
        expect(text).toMatch(loss);
        expect(text).toContain("set allow_data_loss = true");
      }
      for (const edit of [[{ allow_data_loss: true }], [{}, { provider: { strict_replacement: false } }]]) {
        const plan = await configure({ [name]: value, ...edit[0] }, edit[1]).plan();
        expect(plan).toMatchObject({ actions: { [address]: "replace" }, text: expect.stringMatching(loss) });
      }
    }
    expect(await mock.writes()).toEqual([]);
  },
  holdsData,
);

forEveryType(
  "-replace is consent, and says what it loses",
  async (typeCase) => {
    const { tf, address, find } = await created(typeCase);
    expect((await tf.apply({ replace: [address] })).text).toMatch(/This apply replaces the .*That loses \w/s);
    expect(await find()).toBeTruthy();
    expect((await tf.destroy()).text).not.toContain("replaces");
  },
  // A secret's name is held, so it cannot be replaced under it.
  (typeCase) => holdsData(typeCase) && typeCase.name !== "secret",
);

forEveryType(
  "deletion_protection refuses every way to lose it",
  async (typeCase) => {
    const subject = await created(typeCase);
    const { tf, mock, address, configure, find } = subject;
    const on = { deletion_protection: true, ...typeCase.consent };
    expect((await configure(on).apply()).actions).toEqual({ [address]: "update" });
    const [[name, value]] = editsOf(subject);
    const lenient = { provider: { strict_replacement: false } };
    const ways = [
      () => configure(on, lenient).fails("destroy"),
      () => configure(on).fails("destroy", { refresh: false }),
      () => configure(on, lenient).fails("plan", { replace: [address] }),
      () => configure({ ...on, [name]: value }, lenient).fails("plan"),
      () => configure({ ...on, deletion_protection: false, [name]: value }).fails("plan"),
      () => tf.configure({}).fails("plan"),
    ];
    for (const way of ways) expect(await way()).toContain("set deletion_protection = false");
    tf.taint(address);
    await configure(on, lenient).fails("apply");
    tf.untaint(address);
    expect(await find()).toBeTruthy();

    await configure({ deletion_protection: false }).apply();
    expect(await mock.writes()).toEqual([]);
    await tf.destroy();
  },
  canBeProtected,
);

test("an object whose create failed is not protected, so the next apply can replace it", async () => {
  const { tf, mock, pg } = await withNetwork();
  await mock.fault({ method: "POST", path: "/databases$", kind: "failOperation", leaveBehind: true });
  await tf.configure(pg({ deletion_protection: true })).fails("apply");
  expect((await tf.apply()).actions).toEqual({ [PG]: "replace" });
  expect(await tf.fails("destroy")).toContain("is protected");
});

test("a value that is not known at plan replaces a database only if it turns out to differ", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg({ require_tls: true }));
  const { id } = tf.attributes(PG);
  for (const values of [
    { require_tls: UNKNOWN },
    { require_tls: UNKNOWN, allow_data_loss: true },
    { version: UNKNOWN },
  ])
    expect((await tf.configure(pg(values)).plan()).actions).toEqual({ [PG]: "update" });

  // The VPC's `is_default` is false, and only its create shows that.
  const flag = { "frostmoln_vpc.flag": { name: "flag", cidr: "10.9.0.0/16" } };
  await mock.forgetRequests();
  tf.configure({ ...flag, ...pg({ require_tls: ref("frostmoln_vpc.flag.is_default") }) });
  expect(await tf.fails("apply")).toContain("set allow_data_loss = true");
  expect([tf.attributes(PG).id, await mock.writes()]).toEqual([id, ["POST /vpcs"]]);
});

test("the ID of a VPC that is not made yet is a new one, so it needs consent at plan", async () => {
  const { tf, deploy, pg } = await withNetwork();
  await deploy(pg());
  expect(await tf.configure(pg({ vpc_id: UNKNOWN })).fails("plan")).toContain("set allow_data_loss = true");
});

test("a vhost that the broker never had is recreated without consent", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { id: instance_id } = await seedManaged(mock, "messagingInstances");
  await deploy({ "frostmoln_messaging_vhost.it": { instance_id, name: "it" } });
  await mock.patch("messagingVhosts", `${instance_id}/it`, { status: "error" });
  expect((await tf.apply()).actions).toEqual({ "frostmoln_messaging_vhost.it": "replace" });
});
