import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cloud, resource } from "../support/cloud";

const GRANT = { method: "POST", path: "/oidc/token" };

/** A create under a login that is due for renewal. */
async function expiredLogin(...faults) {
  const { tf, mock } = await cloud();
  const credentials = await mock.control("POST", "/logins", { lifetime: -1000 });
  const file = join(tf.home, "fm.yaml");
  writeFileSync(file, JSON.stringify({ credentials }), { mode: 0o600 });
  Object.assign(tf.env, { FROSTMOLN_API_KEY: "", FROSTMOLN_CLI_CONFIG: file });
  tf.configure(resource("frostmoln_vpc.it", { name: "it", cidr: "10.0.0.0/16" }));
  await mock.fault(...faults);
  const grants = async () => (await mock.requests()).filter(({ path }) => path.endsWith(GRANT.path));
  return { tf, mock, grants };
}

test("a sign-in service that is unavailable for a moment does not end the run", async () => {
  const { tf, mock, grants } = await expiredLogin(
    { kind: "status", path: "/cli-config", status: 502 },
    { kind: "status", ...GRANT, status: 503, times: 2 },
  );
  await tf.apply();
  expect((await grants()).map(({ status }) => status)).toEqual([503, 503, 200]);
  expect(await mock.objects("vpcs")).toHaveLength(1);
});

test.each([{ kind: "reset" }, { kind: "html", status: 504 }])(
  "a refresh token is not sent again after a lost answer ($kind)",
  async (fault) => {
    const { tf, grants } = await expiredLogin({ ...fault, ...GRANT, afterEffect: true });
    expect(await tf.fails("apply")).toMatch(/may have been spent.*fm auth login/);
    expect(await grants()).toHaveLength(1);
    expect(tf.instances()).toEqual({});
  },
);
