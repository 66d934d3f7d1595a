import { expect, test } from "vitest";
import { session } from "./session";

const SECRET = { name: "app/token", secretValue: "one" };

test("each value makes a version, and the fixed fields are ignored", async () => {
  const { api, get, answer } = await session();
  const path = `/secrets/${(await api("POST", "/secrets", SECRET)).body.id}`;
  expect(await answer("PUT", path, { secretValue: "one", maxVersions: 3 })).toBe("200");
  expect(await get(path)).toMatchObject({ secretValue: "one", currentVersion: 2, maxVersions: 10 });
  expect(await answer("PUT", path, { secretValue: "" })).toBe("400 VALIDATION_ERROR");
});

test("a deleted secret stays without its value, and holds its name", async () => {
  const { api, get, answer } = await session();
  const path = `/secrets/${(await api("POST", "/secrets", SECRET)).body.id}`;
  expect(await answer("DELETE", path)).toBe("204");
  const { status, secretValue } = await get(path);
  expect([status, secretValue]).toEqual(["pendingDeletion", undefined]);
  expect(await answer("POST", "/secrets", SECRET)).toBe("409 conflict");
});

test("a name is held for 7 days, even with a window of 0, unless a setting frees it", async () => {
  const { api, answer, set } = await session();
  const remake = async ({ body }) => {
    await api("DELETE", `/secrets/${body.id}`);
    return answer("POST", "/secrets", { ...SECRET, name: body.name });
  };
  expect(await remake(await api("POST", "/secrets", { ...SECRET, recoveryWindowDays: 0 }))).toBe("409 conflict");
  await set({ clockSkew: 6 * 86_400_000 });
  expect(await answer("POST", "/secrets", SECRET)).toBe("409 conflict");
  await set({ clockSkew: 7 * 86_400_000, secretsZeroWindow: true });
  expect(await answer("POST", "/secrets", SECRET)).toBe("201");
  expect(await remake(await api("POST", "/secrets", { ...SECRET, name: "b", recoveryWindowDays: 0 }))).toBe("201");
});
