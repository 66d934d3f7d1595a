import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

const LOGIN = "ephemeral.frostmoln_container_registry_credential.it";

async function withLogin(settings = {}) {
  const world = await inProcess(settings);
  await world.mock.seed("containerRegistries");
  world.tf.configure({ [LOGIN]: {} });
  return { ...world, credentials: () => world.mock.objects("registryCredentials") };
}

test.each([false, true])("a plan makes a credential and revokes it (64-bit ID: %s)", async (isLarge) => {
  const { tf, mock, credentials } = await withLogin({ registryLargeCredentialIds: isLarge });
  let made;
  mock.when({ method: "DELETE" }, async () => {
    [made] = await credentials();
  });
  const { ephemeral, warnings } = await tf.plan();
  const { id, name, username, secret } = made;
  expect(name).toMatch(/^terraform-ephemeral-/);
  expect(ephemeral[LOGIN]).toMatchObject({ id, name, username, secret, capability: "pull" });
  expect([warnings, await credentials()]).toEqual([[], []]);
});

test("old leftovers are named and kept, while young ones and other credentials are passed over", async () => {
  const { tf, mock, sleep, credentials } = await withLogin();
  for (const name of ["terraform-ephemeral-old", "permanent"]) await mock.seed("registryCredentials", { name });
  await sleep(2 * 3_600_000);
  await mock.seed("registryCredentials", { name: "terraform-ephemeral-young" });
  const { text } = await tf.plan();
  expect(text).toContain("terraform-ephemeral-old");
  expect(text).not.toMatch(/young|permanent/);
  expect(await credentials()).toHaveLength(3);
  await mock.set({ quota: { registryCredentials: 3 } });
  expect(await tf.fails("plan")).toMatch(
    /terraform-ephemeral-old.*temporary ones included|temporary ones included.*-old/s,
  );
});

test("a credential whose answer is lost or has no secret is named and revoked", async () => {
  const { tf, mock, credentials } = await withLogin();
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  expect(await tf.fails("plan")).toMatch(/terraform-ephemeral-\w+ was made all the same, and has been revoked/);
  await mock.set({ registryOmitsSecret: true });
  expect(await tf.fails("plan")).toContain("has been revoked");
  expect(await credentials()).toEqual([]);
});

test("a credential that cannot be revoked is named", async () => {
  const { tf, mock, credentials } = await withLogin();
  await mock.fault({ method: "DELETE", kind: "status", status: 403, body: { code: "forbidden" } });
  const text = await tf.fails("plan");
  expect(text).toContain(`It still works. Delete ${(await credentials())[0].name}`);
});
