import { expect, test } from "vitest";
import { operationError } from "../../src/api/operations";

test("a change whose operation is cancelled may have landed, and one that failed has not", () => {
  const api = { secrets: [], connection: { secrets: () => [] } };
  const isUnknown = (status) => operationError(api, { status, error: null, errorCode: null }).facts.outcomeUnknown;
  expect([isUnknown("cancelled"), isUnknown("failed")]).toEqual([true, false]);
});
