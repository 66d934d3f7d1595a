import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { inProcess, UNKNOWN } from "../../support/in-process";
import { seedServer } from "./cases";

describe("a domain", () => {
  const DOMAIN = "frostmoln_webserver_domain.www";
  async function domain() {
    const world = await inProcess();
    const instance_id = await seedServer(world.mock);
    const set = (values = {}) =>
      world.tf.configure({ [DOMAIN]: { instance_id, domain_name: "www.example.com", ...values } });
    return { ...world, instance_id, set };
  }

  test("that another has displaced as the default says why it is replaced", async () => {
    const { tf, mock, instance_id, set } = await domain();
    await set({ is_default: true }).apply();
    await mock.seed("webDomains", { instanceId: instance_id, isDefault: true });
    expect(await tf.plan()).toMatchObject({
      actions: { [DOMAIN]: "replace" },
      warnings: [expect.stringContaining("another domain has been made the default")],
    });
  });

  test("with tls_enabled = true is neither made nor replaced, and can be destroyed", async () => {
    const { tf, set } = await domain();
    expect(await set({ tls_enabled: true }).fails("plan")).toContain("Remove tls_enabled");
    await set().apply();
    expect(await set({ tls_enabled: true }).fails("plan")).toContain("cannot be given TLS");
    await tf.destroy({ refresh: false });
  });

  test("is the same in any letter case, and is no URL", async () => {
    const { set } = await domain();
    await set().apply();
    await set({ domain_name: "WWW.example.com" }).expectEmptyPlan();
    expect(await set({ domain_name: "https://example.com/" }).fails("validate")).toContain("bare domain name");
  });
});

describe("a deployment", () => {
  const SITE = "frostmoln_webserver_deployment.site";
  const sha256 = (text) => createHash("sha256").update(gzipSync(text)).digest("hex");
  async function deployment(settings = {}) {
    const world = await inProcess({ operationTime: 5000, ...settings });
    const { tf, mock, file } = world;
    const instance_id = await seedServer(mock);
    const build = (text, name = "site.tar.gz") => file(name, gzipSync(text));
    const source_archive = build("one");
    const set = (values = {}) => tf.configure({ [SITE]: { instance_id, source_archive, ...values } });
    return {
      ...world,
      build,
      set,
      source_archive,
      state: () => tf.attributes(SITE),
      deploys: () => mock.objects("webDeploys"),
    };
  }

  test("deploys new content, with its tags, and not a new path", async () => {
    const { tf, set, build, state, deploys } = await deployment();
    const tags = { a: "1" };
    await set({ tags }).apply();
    await set({ tags, source_archive: build("one", "moved.tar.gz") }).apply();
    expect(await deploys()).toHaveLength(1);
    build("two", "moved.tar.gz");
    await tf.apply();
    expect(state()).toMatchObject({ source_hash: sha256("two"), status: "succeeded", tags_all: tags });
    expect(await deploys()).toContainEqual(
      expect.objectContaining({ id: state().deploy_id, receivedSha256: sha256("two"), tags }),
    );
    await tf.expectEmptyPlan();
  });

  test("whose deploy later reads failed is deployed again", async () => {
    const { tf, mock, set, state } = await deployment();
    await set().apply();
    const { deploy_id } = state();
    await mock.patch("webDeploys", deploy_id, { status: "failed" });
    expect((await tf.apply()).actions).toEqual({ [SITE]: "update" });
    expect(state().deploy_id).not.toBe(deploy_id);
  });

  test("that fails leaves no state, or the state that it had", async () => {
    const { tf, mock, set, build, state } = await deployment({ webDeployError: "no index" });
    expect(await set().fails("apply")).toContain("no index");
    expect(state()).toBeUndefined();
    await mock.set({ webDeployError: null });
    await tf.apply();
    const before = state();
    build("two");
    await mock.set({ webDeployError: "no index" });
    await tf.fails("apply");
    expect(state()).toEqual(before);
  });

  test("whose wait runs out keeps its deploy and its hash", async () => {
    const { set, state, deploys } = await deployment({ operationTime: 600_000 });
    expect(await set({ timeouts: { create: "1m" } }).fails("apply")).toContain("Timed out");
    expect(state()).toMatchObject({ deploy_id: (await deploys())[0].id, source_hash: sha256("one") });
  });

  test("whose archive is missing warns, fails the apply before any write, and can be destroyed", async () => {
    const { tf, mock, set, source_archive } = await deployment();
    await set().apply();
    rmSync(source_archive);
    await mock.forgetRequests();
    expect((await tf.plan()).warnings).toEqual([expect.stringContaining("no such file")]);
    expect(await tf.fails("apply")).toContain("site.tar.gz");
    await tf.destroy();
    expect(await mock.writes()).toEqual([]);
  });

  test("whose path is not known yet may deploy", async () => {
    const { set } = await deployment();
    await set().apply();
    const { changes } = await set({ source_archive: UNKNOWN }).plan();
    expect(changes[SITE].after).toMatchObject({ source_hash: UNKNOWN, deploy_id: UNKNOWN, status: UNKNOWN });
  });

  test("does not start an archive that is not the planned one", async () => {
    const { mock, set, build, deploys } = await deployment();
    mock.when({ method: "POST", path: "/deploys$" }, () => build("two"));
    expect(await set().fails("apply")).toContain("has changed since the plan");
    expect(await deploys()).toMatchObject([{ status: "pending_upload" }]);
  });
});
