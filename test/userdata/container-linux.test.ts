import { expect, test } from "vitest";
import { errorsOf, rendered, warningsOf } from "./rendering";

const file = (fields) => `storage: {files: [{path: /a, mode: 0644, ${fields}}]}`;
const partitions = (list) => `storage: {disks: [{device: /a, partitions: [${list}]}]}`;
const mount = (fields) => `storage: {filesystems: [{name: a, mount: {device: /a, ${fields}}}]}`;

test.each([
  ["version: 1.0.0", "no `variant`"],
  ["etcd: {name: a}", "`etcd` section is not supported"],
  ["flannel: {}", "`flannel` section is not supported"],
  ["passwd: {}\npasswd: {}", "repeated"],
  ['systemd: {units: [{name: a.service, enabled: "yes"}]}', "without quotes"],
  ["storage: {files: [{path: /a, mode: 1e2}]}", "wrong type"],
  [file("append: true, overwrite: true"), "both appended to and overwritten"],
  [file("user: {id: 1, name: a}"), "both an `id` and a `name`"],
  [file("contents: {inline: a, remote: {url: 'http://a'}}"), "more than one source"],
  [file("contents: {remote: {url: 'gs://a/b'}}"), "unsupported scheme"],
  [file("contents: {remote: {url: 'oem:///a', compression: xz}}"), "compression"],
  [
    file("contents: {remote: {url: 'http://a', verification: {hash: {function: sha256, sum: a}}}}"),
    "hash is malformed",
  ],
  ...["1", "1kib", "1 GiB", "1KiB", "-1MiB"].map((size) => [partitions(`{size: ${size}}`), "whole number of MiB"]),
  [partitions("{number: 1}, {number: 1}"), "one number"],
  [partitions("{type_guid: linux}"), "GUID"],
  ["storage: {filesystems: [{name: a}]}", "either `mount` or `path`"],
  [mount("format: none"), "format"],
  [mount("format: xfs, create: {}, wipe_filesystem: true"), "`create` is mixed"],
  ["storage: {raid: [{name: a, level: 1, devices: [a]}]}", "not absolute"],
  ["passwd: {users: [{name: a, uid: 0, create: {}}]}", "`create` is mixed"],
  ["networkd: {units: [{name: a.service}]}", "`.netdev`"],
  ["locksmith: {reboot_strategy: never}", "strategy is unknown"],
  ["locksmith: {window_start: '03:00'}", "incomplete"],
  ["locksmith: {window_start: '25:00', window_length: 1h}", "start is malformed"],
  ["locksmith: {window_start: 'Thu 03:00', window_length: 1d}", "length is malformed"],
])("refuses %s", (content, message) => expect(errorsOf(content)).toContain(message));

test.each([
  ["", "document is empty"],
  ["update: {group: edge}", "group is unknown"],
  ["#cloud-config\nruncmd: [a]", "It is cloud-config"],
  ['{"ignition": {"version": "3.3.0"}}', "Ignition JSON"],
])("warns of %j", (content, message) => expect(warningsOf(content)).toEqual([expect.stringContaining(message)]));

test("the older reader's leniencies are kept", () => {
  const { storage, passwd } = rendered(
    `storage:
  directories: [{path: /a/, mode: ~}, {path: /b, path: /a/, mode: 755}]
  raid: [{name: a, level: 1}]
  disks: [{device: /a, partitions: [{start: 1.5GiB, size: 1GB512MiB}]}]
passwd: {users: [{name: a, groups: [~], create: ~}]}`,
    { strict: true },
  );
  expect(storage.directories.map(({ path, mode }) => [path, mode])).toEqual([
    ["/a/", 0],
    ["/a/", 755],
  ]);
  expect(storage.raid).toEqual([{ devices: null, level: "1", name: "a" }]);
  expect(storage.disks[0].partitions).toEqual([{ sizeMiB: 1536, startMiB: 1536 }]);
  expect(passwd.users).toEqual([{ groups: [""], name: "a" }]);
});

test("a snippet erases ignition.config, as in ct, but with a warning", () => {
  const content =
    "ignition: {config: {append: [{source: 'http://a'}]}, timeouts: {http_total: 1, http_response_headers: 2}}";
  const options = { snippets: ["ignition: {timeouts: {http_total: 0}}"] };
  expect(rendered(content, options).ignition).toMatchObject({ timeouts: { httpResponseHeaders: 2, httpTotal: 0 } });
  expect(rendered(content, options).ignition.config).toEqual({});
  expect(warningsOf(content, options)).toEqual([expect.stringContaining("erases `ignition.config`")]);
});
