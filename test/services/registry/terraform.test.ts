import { expect, test } from "vitest";
import { cloud } from "../../support/cloud";

test("a temporary credential is revoked after a run that ends well, fails or is interrupted", async () => {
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

  await mock.fault({ path: "/regions$", kind: "hang" });
  const { interrupt, done } = tf.start("plan");
  const asked = async () => (await mock.requests()).filter(({ path }) => path.endsWith("/regions")).length;
  await expect.poll(asked, { timeout: 60_000 }).toBe(3);
  interrupt();
  await done;
  expect((await mock.writes()).map((write) => write.split(" ")[0]).join(" ")).toBe(
    "POST DELETE POST DELETE POST DELETE",
  );
  expect(await mock.objects("registryCredentials")).toEqual([]);
});
