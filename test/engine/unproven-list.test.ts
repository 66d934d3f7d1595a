import { expect, test } from "vitest";
import { inProcess } from "../support/in-process";

const COUNT = 40;
const LAST = `frostmoln_dns_record.n${COUNT - 1}`;

/** DNS records, whose list has a form that is only a guess. */
async function records(values = { comment: "words", tags: { team: "a" } }) {
  const { tf, mock, deploy } = await inProcess();
  const zone_id = (await mock.seed("dnsZones", { name: "example.com." })).id;
  const record = (n) => [
    `frostmoln_dns_record.n${n}`,
    { zone_id, name: `n${n}`, type: "A", records: ["192.0.2.1"], ...values },
  ];
  await deploy(Object.fromEntries(Array.from({ length: COUNT }, (_, n) => record(n))));
  const pathOf = (address) =>
    `/api/v1/tenants/${mock.tenantId}/dns/zones/${zone_id}/records/${tf.attributes(address).id}`;
  return {
    tf,
    mock,
    edit: (address, body) => mock.call("PUT", pathOf(address), body),
    remove: (address) => mock.call("DELETE", pathOf(address)),
    changeRows: (change) =>
      mock.intercept(async ({ method, path }, proceed) => {
        const reply = await proceed();
        if (method !== "GET" || !path.endsWith("/records")) return reply;
        const list = JSON.parse(reply.body);
        return { ...reply, body: JSON.stringify({ ...list, records: list.records.map(change) }) };
      }),
    async plan() {
      await mock.forgetRequests();
      const { actions } = await tf.plan();
      return { actions, directReads: (await mock.requests()).filter(({ path }) => /records\/./.test(path)).length };
    },
  };
}

const without =
  (...fields) =>
  (row) =>
    Object.fromEntries(Object.entries(row).filter(([field]) => !fields.includes(field)));

test("once it agrees with the first reads, the list serves all that has not changed", async () => {
  const { plan, edit, remove } = await records();
  expect(await plan()).toEqual({ actions: {}, directReads: 10 });
  await edit(LAST, { ttl: 60, comment: "other", records: ["192.0.2.1"] });
  await remove("frostmoln_dns_record.n30");
  expect(await plan()).toEqual({
    actions: { [LAST]: "update", "frostmoln_dns_record.n30": "create" },
    directReads: 13,
  });
});

test.each([
  ["lacks a value", without("comment")],
  ["lacks the tags", without("tags")],
  ["has a wrong value", (row) => ({ ...row, ttl: 1 })],
  ["has a field of another type", (row) => ({ ...row, records: "192.0.2.1" })],
])("a list that %s invents no drift, and hides none", async (_, change) => {
  const { plan, edit, changeRows } = await records();
  changeRows(change);
  await edit(LAST, { comment: "other", records: ["192.0.2.1"] });
  expect(await plan()).toEqual({ actions: { [LAST]: "update" }, directReads: COUNT });
});

test("one wrong row that comes late does not reach state", async () => {
  const { tf, plan, changeRows } = await records();
  changeRows((row) => (row.id === tf.attributes(LAST).id ? { ...row, comment: "wrong" } : row));
  expect(await plan()).toEqual({ actions: {}, directReads: 11 });
});

test("a list that was never seen to carry an attribute is used only if it has the time of a change", async () => {
  const { plan, edit, changeRows } = await records({ tags: { team: "a" } });
  await edit(LAST, { comment: "new", records: ["192.0.2.1"] });
  const restore = changeRows(without("comment", "updatedAt"));
  expect(await plan()).toEqual({ actions: { [LAST]: "update" }, directReads: COUNT });
  restore();
  changeRows(without("comment"));
  expect(await plan()).toEqual({ actions: { [LAST]: "update" }, directReads: 11 });
});
