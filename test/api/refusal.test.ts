import { expect, test } from "vitest";
import { refusal } from "../../src/api/refusal";

const refuse = (status, body, headers = {}) =>
  refusal("POST /it", { status, headers, body: JSON.stringify(body) }, (text) => text);

test.each([
  ["12", 12_000],
  ["Thu, 31 Dec 2026 12:00:30 GMT", 30_000],
  ["Thu, 31 Dec 2026 11:00:00 GMT", undefined],
  ["soon", undefined],
])("Retry-After: %s", (value, ms) => {
  const headers = { "retry-after": value, date: "Thu, 31 Dec 2026 12:00:00 GMT" };
  expect(refuse(429, { code: "RATE_LIMITED" }, headers).facts.retryAfterMs).toBe(ms);
});

test.each([{ code: "policy_granted_not_supported" }, { error: { code: "policy_granted_not_supported" } }])(
  "a key that is granted by policy gets the advice to sign in, on any request: %j",
  (body) => expect(refuse(403, body).message).toContain('sign in as a user with "fm auth login"'),
);
