import { expect, test } from "vitest";
import { cloud } from "../../support/cloud";

test("a temporary credential is revoked after a run that ends well, and after one that fails", async () => {
  const { tf, mock } = await cloud({ cli: "modern" });
  await mock.seed("containerRegistries");
  tf.configure(`
    ephemeral "frostmoln_container_registry_credential" "it" {}
    provider "frostmoln" {
      alias   = "user"
      api_key = ephemeral.frostmoln_container_registry_credential.it.secret == "" ? "" : "${mock.apiKey}"
    }
    data "frostmoln_regions" "all" {
      provider = frostmoln.user
    }`);
  await tf.plan();
  await mock.fault({ path: "/regions$", kind: "status", status: 403, body: { code: "forbidden" } });
  await tf.fails("plan");
  expect((await mock.writes()).map((write) => write.split(" ")[0])).toEqual(["POST", "DELETE", "POST", "DELETE"]);
  expect(await mock.objects("registryCredentials")).toEqual([]);
});
