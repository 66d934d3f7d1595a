import { expect, test } from "vitest";
import { parseDuration } from "../../src/engine/declare/duration";

test.each([
  ["45m", 2_700_000],
  ["1h30m", 5_400_000],
  ["1.5h", 5_400_000],
  ["+.5s", 500],
  ["2000µs", 2],
  ["0", 0],
  ...["", "10", "1d", "-1s", "1h 30m", "5M", "s", "1e3s"].map((text) => [text, undefined]),
])("%j is %s ms", (text, ms) => expect(parseDuration(text)).toBe(ms));
