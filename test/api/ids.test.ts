import { expect, test } from "vitest";
import { idKey, sameId } from "../../src/api/ids";

const UUID = "11111111-2222-4333-8444-555555555555";
const BODY = "37EWfXHPPeDwCqkCAyqKNk";

test.each([
  [UUID, `vpc_${BODY}`],
  ["FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF", "ins_YcVfxkQb6JRzqk5kF2tNLv"],
  ["00000000-0000-0000-0000-000000000001", `sg_${"1".repeat(21)}2`],
  [`img_${BODY}`, `isn_${BODY}`],
  [`${UUID}/10.0.0.0/8`, `vpc_${BODY}/10.0.0.0/8`],
])("%s is %s", (a, b) => {
  expect([sameId(a, b), sameId(b, a), idKey(a) === idKey(b)]).toEqual([true, true, true]);
});

test.each([
  [`vpc_${BODY}`, `sub_${BODY}`],
  [UUID, "vpc_37EWfXHPPeDwCqkCAyqKNm"],
  [UUID, `${UUID}/${UUID}`],
  ["gp1.small", "GP1.small"],
  [null, null],
])("%s is not %s", (a, b) => expect([sameId(a, b), sameId(b, a)]).toEqual([false, false]));

test("a prefix may have a digit in it", () => {
  expect(sameId("k8s_37EWfXHPPeDwCqkCAyqKNk", "11111111-2222-4333-8444-555555555555")).toBe(true);
});
