// When an object counts as gone, and so leaves state.
import { expect, test } from "vitest";
import { CASES } from "../suite/cases";
import { inProcess } from "../support/in-process";

const ADDRESS = "frostmoln_vpc.it";
const VPC = { [ADDRESS]: { name: "it", cidr: "10.0.0.0/16" } };

test("an object that reads do not find stays in state while the list has it", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(VPC);
  const body = { code: "NOT_FOUND", message: "not found" };
  await mock.fault({ method: "GET", path: "/vpcs/[^/]+$", kind: "status", status: 404, body, times: "always" });
  const { actions, text } = await tf.plan();
  expect(actions).toEqual({});
  expect(text).toContain("cannot be read, but is still listed");
});

test("a new object that no read has shown yet is waited for by the next refresh", async () => {
  const { tf, deploy } = await inProcess({ readLag: 30_000 });
  expect((await deploy(VPC)).text).toContain("is not visible yet");
  expect((await tf.plan()).actions).toEqual({});
});

test("an object that the platform still shows, with a status that means deleted, is gone", async () => {
  const { tf, mock, deploy } = await inProcess();
  const { setUp, address } = CASES.valkey_instance;
  await deploy({ [address]: (await setUp(mock)).values });
  await mock.fault({
    method: "GET",
    path: "/caches/[^/]+$",
    kind: "editReply",
    set: { status: "deleted" },
    times: "always",
  });
  await mock.fault({
    method: "GET",
    path: "/caches$",
    kind: "status",
    status: 200,
    body: { instances: [] },
    times: "always",
  });
  expect((await tf.plan()).actions).toEqual({ [address]: "create" });
});

test("what this run has deleted is no older twin of its replacement, though the list still shows it", async () => {
  const { tf, mock, deploy, sleep } = await inProcess({ listLag: 10_000 });
  await deploy(VPC);
  await sleep(60_000);
  expect((await tf.apply({ replace: [ADDRESS] })).text).not.toContain("An older VPC");
  expect(await mock.objects("vpcs")).toHaveLength(1);
});
