import * as v from "valibot";
import { expect, test } from "vitest";
import { listAll } from "../../src/api/paging";

const ROWS = Array.from({ length: 250 }, (_, index) => index);

/** Lists from a server that answers each query with `answer`. */
function listFrom(answer, route = {}, size = 1000) {
  const api = { send: async ({ query }) => ({ size, parse: (shape) => v.parse(shape, answer(query)) }) };
  return listAll(api, { path: "/rows", key: "rows", item: v.number(), ...route });
}

const pointing = (parameter, field) => (query) => {
  const from = Number(query[parameter] ?? 0);
  return { rows: ROWS.slice(from, from + 100), [field]: from + 100 < ROWS.length ? String(from + 100) : "" };
};
const fromOffset = (query, size) => ROWS.slice(Number(query.offset ?? 0), Number(query.offset ?? 0) + size);

test.each([
  ["marker", pointing("marker", "nextMarker")],
  ["cursor", pointing("cursor", "nextCursor")],
  ["offset", (query) => ({ rows: fromOffset(query, 100) })],
  ["offset", (query) => ({ rows: fromOffset(query, 30), totalCount: ROWS.length })],
  ["page", ({ page }) => ({ rows: ROWS.slice((page - 1) * 50, page * 50), page: Number(page), pageSize: 50 })],
])("paging by %s reads every row", async (paging, answer) => {
  expect(await listFrom(answer, { paging })).toEqual(ROWS);
});

test("a server that ignores the offset is not asked for ever, and its total shows that rows are missing", async () => {
  expect(await listFrom(() => ({ rows: ROWS.slice(0, 100) }), { paging: "offset" })).toHaveLength(100);
  const short = listFrom(() => ({ rows: ROWS.slice(0, 100), totalCount: 250 }), { paging: "offset" });
  await expect(short).rejects.toThrow("it has 100 of 250 objects");
});

test("a page other than the one asked for is an error", async () => {
  const stuck = listFrom(() => ({ rows: ROWS.slice(0, 100), page: 1, pageSize: 100 }), { paging: "page" });
  await expect(stuck).rejects.toThrow("Asked for page 2");
});

test("without a key the reply's only array is the list, and a reply without one shows nothing", async () => {
  expect(await listFrom(() => ({ whatever: [1] }), { key: undefined })).toEqual([1]);
  await expect(listFrom(() => ({}), { key: undefined })).rejects.toThrow("is not one list");
});

test("a list that lacks a single row of its total is an error", async () => {
  await expect(listFrom(() => ({ rows: [1, 2], totalCount: 3 }))).rejects.toThrow("it has 2 of 3 objects");
});

test.each([
  ["50,000 rows", { rows: 10_000, size: 1000 }, 6],
  ["32 MiB", { rows: 1, size: 2 ** 20 }, 32],
  ["10,000 pages", { rows: 0, size: 20 }, 10_000],
])("a list that never ends is refused past %s", async (limit, { rows, size }, pages) => {
  let parsed = 0;
  const endless = listFrom(() => ({ rows: Array(rows).fill(1), nextMarker: String(++parsed) }), {}, size);
  await expect(endless).rejects.toThrow(`The list at /rows is longer than the limit of ${limit}`);
  expect(parsed).toBe(pages);
});

test("a list of exactly 50,000 rows is read", async () => {
  expect(await listFrom(() => ({ rows: Array(50_000).fill(1) }))).toHaveLength(50_000);
});
