// An export says what is missing from it, and writes all of its files or none.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeProject } from "../../src/export/directory";
import { inProcess, seedNetwork } from "../support/in-process";
import { exporter } from "./in-process";

async function tenant() {
  const world = await inProcess({ pageSize: 2 });
  await (await seedNetwork(world.mock)).seedInstance({ name: "web", count: 3 });
  await world.mock.seed("volumes");
  return { ...world, ...exporter(world) };
}

const always = (path, fault) => ({ method: "GET", path, times: "always", ...fault });
const notFound = { kind: "status", status: 404, body: { code: "not_found", message: "no such thing" } };
const refused = (path) => always(path, { kind: "status", status: 403 });

test.each([
  ["a refused list", refused("/instances$"), /frostmoln_instance: .*403/, 0],
  ["a list that is cut short", always("/instances$", { kind: "cutList", rows: 1 }), /instance: .*incomplete/, 1],
  ["a list that loops", always("/instances$", { kind: "loopMarker" }), /frostmoln_instance: .*never ends/, 2],
  ["a refused read of one object", { ...refused("/instances/.*/security-groups$"), times: 1 }, /instance: .*403/, 2],
  ["a refused list of children", refused("/routes$"), /frostmoln_vpc_route: .*403/, 3],
  ["children that are not found", always("/snapshots$", notFound), /frostmoln_snapshot: .*404/, 3],
  ["a refused list of SSH keys", refused("/sshkeys$"), /frostmoln_ssh_key: .*403/, 3],
  ["a server that fails", always("/dns/zones$", { kind: "html" }), /frostmoln_dns_zone: .*502/, 3],
])("%s is named, the rest is written, and the status is 2", async (_, fault, named, instances) => {
  const { mock, run } = await tenant();
  await mock.fault(fault);
  const { status, report, ofType } = await run();
  expect(status).toBe(2);
  expect(report.split("NOT WHOLE")[1]).toMatch(named);
  expect(ofType("frostmoln_instance")).toHaveLength(instances);
  expect(ofType("frostmoln_vpc")).toEqual(["net"]);
});

test("a refusal counts against the types that were asked for and their parents, and is only noted for others", async () => {
  const { mock, run } = await tenant();
  await mock.fault(refused("/databases$"));
  const groups = await run("--only", "security_group");
  expect([groups.status, groups.report]).toEqual([0, expect.stringMatching(/could not be read.*postgres_instance/s)]);
  expect((await run("--only", "vpc,postgres_backup")).status).toBe(2);
});

test("a passing fault and a rate limit lose nothing, and progress is shown", async () => {
  const { mock, run, progress } = await tenant();
  const { files } = await run();
  await mock.fault(
    { path: "/instances$", kind: "reset" },
    { path: "/snapshots$", ...notFound },
    { path: "/security-groups", kind: "rateLimit", times: 3 },
  );
  expect(await run()).toMatchObject({ status: 0, files });
  expect(progress()).toMatch(/\[\d+\/\d+\] frostmoln_instance: 3/);
});

test("an object that no configuration would import cleanly is named, and stays a literal ID", async () => {
  const { mock, run } = await tenant();
  const [vpc] = await mock.objects("vpcs");
  const vpcs = [{ ...vpc, cidrBlock: "10.0.0.1/16" }];
  await mock.fault(always("/vpcs$", { kind: "status", status: 200, body: { vpcs } }));
  const { status, report, block } = await run();
  expect(status).toBe(2);
  expect(report).toMatch(/frostmoln_vpc "net": its plan would fail. Invalid cidr/);
  expect(block("frostmoln_subnet.net")).toContain(`vpc_id = "${vpc.id}"`);
});

test("bad flags, a directory in use and a tenant that cannot be read write nothing", async () => {
  const { mock, command, root } = await tenant();
  const target = join(root, "new", "project");
  for (const [args, message] of [
    [[], "Name one directory"],
    [[target, "other"], "Name one directory"],
    [[target, "--tag", "team"], "KEY=VALUE"],
    [[target, "--tag", "a=1", "--tag", "a=2"], "two values"],
    [[target, "--only", "netwrok"], "network"],
    [[target, "--only", ""], "no service or type"],
    [[target, "--only", "appgw_config_apply"], "The API does not show it"],
    [[target, "--force"], "Usage:"],
    [[root], "is not empty"],
    [[join(root, "root", "below")], "is a file"],
  ]) {
    await expect(command(...args), args.join(" ")).rejects.toThrow(message);
  }
  await mock.fault(refused("/tenants/"));
  await expect(command(target)).rejects.toThrow(/nothing was written.*frostmoln_api_key: .*403/s);
  expect(readdirSync(root)).toEqual(["root"]);
});

test("a file that appears in the directory during the export is not touched", async () => {
  const { mock, command, root } = await tenant();
  const target = join(root, "project");
  mkdirSync(target);
  mock.when({ path: "/instances$" }, () => writeFileSync(join(target, "network.tf"), "mine"));
  await expect(command(target)).rejects.toThrow("is not empty");
  expect(readdirSync(target)).toEqual(["network.tf"]);
});

test("a write that fails leaves nothing, in a new directory or in an empty one", async () => {
  const { root } = await tenant();
  const files = ["first.tf", `${"x".repeat(300)}.tf`].map((name) => ({ name, text: "", contents: "" }));
  mkdirSync(join(root, "empty"));
  for (const name of ["empty", "new/project"]) {
    expect(() => writeProject(join(root, name), files)).toThrow("nothing was exported");
  }
  expect(readdirSync(root, { recursive: true }).sort()).toEqual(["empty", "root"]);
});
