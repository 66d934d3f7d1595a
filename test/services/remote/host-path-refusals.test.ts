// What fails before anything logs in.
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, expect, test } from "vitest";
import { folder } from "../../support/sshd-host";
import { realTimeTerraform } from "../../support/sshd-in-process";

const site = folder(tmpdir(), { "etc/f": "" });
afterAll(() => rmSync(site, { recursive: true }));
const ssh = { host: "127.0.0.1", port: 1, user: "me", password: "unused" };
const purging = (destination: string, more = {}) => ["file", { source: `${site}/`, destination, purge: true, ...more }];
const block = (more = {}) => ["file_block", { destination: "/x", name: "a", content: "", ...more }];
const file = (more = {}) => ["file", { destination: "/x", content: "", ...more }];
const [directory, link] = [
  ["directory", { destination: "/x/" }],
  ["symlink", { destination: "/x", target: "y" }],
];

async function plan(...resources) {
  const tf = await realTimeTerraform();
  const blocks = resources.map(([type, values], index) => [`frostmoln_${type}.r${index}`, { ...values, ssh }]);
  return (await tf.configure(Object.fromEntries(blocks)).run("plan")).text;
}

test.each([
  ...["/", "/etc/", "//usr/./bin", "/srv/x/.."].map((path) => ["is a system directory", [purging(path)]]),
  ["/etc is a system directory", [purging("/", { source: `${site}/etc` })]],
  ...["~", "~/", ".", "..", "/home/you"].map((path) => ["is a home directory", [purging(path)]]),
  ["purge needs a directory", [purging("/x", { source: `${site}/etc/f` })]],
  ["purge and follow_links", [purging("/x", { follow_links: true })]],
  ["purge needs a source", [file({ purge: true })]],
  ["exclude needs a source", [file({ exclude: ["x"] })]],
  ["BEGIN or END marker", [block({ content: 'x\n; end frostmoln block "other"' })]],
  ["no double quote", [block({ name: 'a"' })]],
  ["no space", [block({ comment: "#\nx" })]],
  ["needs a file name", [block({ destination: "/etc/" })]],
  ['Two resources write the block "a" in /x', [block(), block()]],
  ...[
    [block(), file()],
    [file(), block()],
    [directory, directory],
    [link, file()],
    [link, directory],
  ].map((pair) => ["Two resources write /x", pair]),
])("%s: %#", async (message, resources) => {
  expect(await plan(...resources)).toContain(message);
});

test("what only looks alike is planned", async () => {
  const trees = [purging("/app"), purging("/etc/nginx"), purging("~/www"), purging("~", { source: site })];
  expect(await plan(block(), link, block({ name: "b" }), ...trees)).toBe("");
});
