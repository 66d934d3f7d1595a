import { expect, test } from "vitest";
import { MACHINE, session } from "./session";

async function withTemplate(settings = {}) {
  const mock = await session(settings);
  const vpc = await mock.seed("vpcs");
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const spec = { ...MACHINE, vpcId: vpc.id, userData: "#!/bin/sh", metadata: { a: "1" } };
  const { body: template } = await mock.api("POST", "/launch-templates", spec);
  const sizes = { minSize: 0, maxSize: 3, desiredCapacity: 2 };
  const group = { name: "web", launchTemplateId: template.id, subnetIds: [subnet.id], ...sizes };
  return { ...mock, path: `/launch-templates/${template.id}`, group };
}

test("a template returns its user data, and empty values clear unless they are ignored", async () => {
  const { path, api, get, set, answer } = await withTemplate({ fleetsIgnoreEmpty: true });
  expect(await answer("PATCH", path, { flavorId: "huge" })).toBe("400 VALIDATION_ERROR");
  await api("PATCH", path, { metadata: {} });
  expect((await get("/launch-templates")).data).toMatchObject([{ userData: "#!/bin/sh", metadata: { a: "1" } }]);
  await set({ fleetsIgnoreEmpty: false });
  await api("PATCH", path, { metadata: {}, userData: "" });
  const { metadata, userData } = await get(path);
  expect([metadata, userData]).toEqual([undefined, undefined]);
});

test("a group runs instances, shows a PATCH late, and takes its instances with it", async () => {
  const { path, group, create, api, get, answer, arm, settle } = await withTemplate({ scaleGroupPatch: "late" });
  const { id, currentSize } = await create("/scale-groups", group);
  const groupPath = `/scale-groups/${id}`;
  expect(currentSize).toBe(2);
  expect(await answer("DELETE", path)).toBe("409 resource_in_use");
  expect(await answer("PATCH", groupPath, { maxSize: 1 })).toBe("400 VALIDATION_ERROR");
  await arm({ kind: "holdOperation" });
  expect((await api("PATCH", groupPath, { desiredCapacity: 1 })).body).toEqual({
    scaleGroupId: id,
    status: "updating",
  });
  expect(await get(groupPath)).toMatchObject({ status: "updating", desiredCapacity: 2 });
  await settle();
  expect((await get("/instances")).instances).toHaveLength(1);
  await api("DELETE", groupPath);
  expect((await get("/instances")).instances).toEqual([]);
});

test("a group that cannot launch fails its operation, and stays in error", async () => {
  const { group, operate, get } = await withTemplate({ quota: { instances: 1 } });
  expect((await operate("POST", "/scale-groups", group)).status).toBe("failed");
  expect((await get("/scale-groups")).data).toMatchObject([{ status: "error", currentSize: 1 }]);
});

test("a group may still be provisioning once its create has completed", async () => {
  const { group, create } = await withTemplate({ scaleGroupStatus: "provisioning" });
  expect((await create("/scale-groups", group)).status).toBe("provisioning");
});
