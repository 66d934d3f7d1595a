import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

async function lookups(settings = {}) {
  const { tf, mock } = await inProcess(settings);
  const address = (type) => `data.frostmoln_container_registry${type}.it`;
  async function read(type, values = {}) {
    await tf.configure({ [address(type)]: values }).apply();
    return tf.attributes(address(type));
  }
  return { mock, read, fails: (type, values = {}) => tf.configure({ [address(type)]: values }).fails("plan") };
}

test("looking at the registry never enables it", async () => {
  const { mock, read, fails } = await lookups();
  expect(await read("")).toMatchObject({ enabled: false, namespace: null, storage_used_bytes: null });
  expect(await fails("_repositories")).toContain("Add a frostmoln_container_registry");
  await mock.seed("containerRegistries", { tags: { a: "1" } });
  await mock.patch("containerRegistries", "only", { storageLimitBytes: 100, storageUsedBytes: 0 });
  expect(await read("")).toMatchObject({
    enabled: true,
    storage_limit_bytes: 100,
    storage_used_bytes: 0,
    tags: { a: "1" },
  });
  await mock.set({ registryTagsUnavailable: true });
  expect((await read("")).tags).toBeNull();
});

test("an empty catalog of upstreams is an error", async () => {
  const { mock, read, fails } = await lookups();
  await mock.seed("containerRegistries");
  const { cache_limit, upstreams } = await read("_cache_upstreams");
  expect([cache_limit, upstreams.find(({ key }) => key === "dockerhub").requires_credentials]).toEqual([5, true]);
  await mock.set({ registryOffersUpstreams: false });
  expect(await fails("_cache_upstreams")).toContain("lists no upstreams");
});

test("artifacts are read from every page, once each", async () => {
  const { mock, read, fails } = await lookups({ pageSize: 2, registryRepeatsArtifacts: true });
  await mock.seed("containerRegistries");
  await mock.seed("registryRepositories", { name: "team/app" });
  for (const pulledAt of ["2026-01-01T00:00:00Z", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z"])
    await mock.seed("registryArtifacts", { repository: "team/app", pulledAt });
  expect((await read("_artifacts", { repository: "team/app" })).artifacts).toMatchObject([
    { pulled_at: "2026-01-01T00:00:00Z", tags: [] },
    { pulled_at: null },
    { pulled_at: null },
  ]);
  expect((await read("_repositories")).repositories).toMatchObject([{ name: "team/app", artifact_count: 3 }]);
  expect(await fails("_artifacts", { repository: "app" })).toContain('There is no repository "app"');
});
