// State of an application gateway as it was once written. Never regenerate these files: add new ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { cloud } from "../../support/cloud";
import { setUp } from "./example-setup";

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

test("state at schema version 1 opens with no write, and keeps every value", async () => {
  // A config apply and a publication read from the platform in every plan.
  const { tf, mock } = await cloud({ cli: "modern" });
  setUp({ tf });
  tf.configure(fixture("application-gateway.tf"));
  tf.write("terraform.tfstate", fixture("application-gateway.v1.tfstate"));
  const before = tf.instances();
  expect((await tf.apply("-refresh=false")).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(await mock.writes()).toEqual([]);
  for (const [address, { attributes }] of Object.entries(before)) {
    expect(tf.attributes(address)).toMatchObject(attributes);
  }
});

test("state that a refused config apply left still plans the update that applies it", async () => {
  const { tf } = await cloud();
  tf.configure(fixture("gateway-apply-due.tf"));
  tf.write("terraform.tfstate", fixture("gateway-apply-due.v1.tfstate"));
  const { gateway_id, algorithm } = tf.attributes("frostmoln_appgw_backend_pool.it");
  expect(algorithm).toBe("least_connections");
  const { actions } = await tf.plan("-refresh=false", `-var=gateway_id=${gateway_id}`);
  expect(actions).toEqual({ "frostmoln_appgw_backend_pool.it": "update" });
});
