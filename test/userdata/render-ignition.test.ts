import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { limits } from "../../src/userdata/limits";
import { renderIgnition } from "../../src/userdata/render-ignition";
import { bytesOf, cases, unzipped } from "./cases";
import { butane, errorsOf, rendered, warningsOf } from "./rendering";

const file = (fields) => `storage: {files: [{path: /a, ${fields}}]}`;

test("any bytes put in a file come back out", () => {
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 600, size: "max" }).map((array) => Buffer.from(array)),
    fc.tuple(fc.string({ unit: "binary" }), fc.nat(2000)).map(([text, times]) => Buffer.from(text.repeat(times))),
    fc.string({ unit: "grapheme-ascii", size: "medium" }).map((text) => Buffer.from(text)),
  );
  fc.assert(
    fc.property(bytes, fc.constantFrom("", "fcos 1.0.0", "fcos 1.6.0", "flatcar 1.1.0"), (content, version) => {
      const body = file(`mode: 0644, contents: {inline: !!binary "${content.toString("base64")}"}`);
      const [written] = rendered(version ? butane(body, version) : body, { strict: true }).storage.files;
      expect(bytesOf(written.contents).equals(content)).toBe(true);
    }),
    { seed: 5, numRuns: 500 },
  );
});

test.each([
  ["CRLF", (text) => text.replaceAll(/\r?\n/g, "\r\n")],
  ["a BOM", (text) => text.replace(/^\ufeff?/, "\ufeff")],
  ["a comment and a document marker", (text) => text.replace(/^\ufeff?/, "# Note\n\n---\n")],
  ["trailing spaces after keys", (text) => text.replaceAll(/^( *\w+:(?: \|)?)$/gm, "$1  ")],
  ["no final newline", (text) => (/: [|>]/.test(text) ? text : text.trimEnd())],
])("%s changes nothing", (_, resave) => {
  for (const { content, snippets, filesDir, json } of cases.filter(({ json }) => json)) {
    expect(unzipped(renderIgnition(resave(content), { snippets: snippets.map(resave), filesDir }).text)).toBe(
      unzipped(json),
    );
  }
});

test.each(Object.entries({ "0b111": 7, "+1_0": 10, "0888": 888, "420.5": 420, "1e2": 100, '!!int "420"': 420 }))(
  "the integer %s is %i",
  (text, mode) => expect(rendered(butane(file(`mode: ${text}`))).storage.files[0].mode).toBe(mode),
);

test("text is escaped as Go does, and survives Terraform's normalising", () => {
  const gecos = "<å>&\u2028\n\u0303>\u0301";
  const { text } = renderIgnition(butane(`passwd: {users: [~, {name: a, gecos: ${JSON.stringify(gecos)}}]}`));
  expect(text).toContain('"gecos":"\\u003cå\\u003e\\u0026\\u2028\\n');
  expect(JSON.parse(text.normalize("NFC")).passwd.users).toEqual([{ name: "a", gecos }]);
});

test("boot_device follows its layout, and yields to the document", () => {
  const { disks, filesystems, luks } = rendered(
    butane(`boot_device: {layout: ppc64le, mirror: {devices: [/dev/a, /dev/b]}}
storage: {disks: [{device: /dev/b, wipe_table: true, partitions: [{label: root-2, size_mib: 9}]}]}`),
  ).storage;
  expect(disks[1].partitions.map(({ label, sizeMiB }) => `${label} ${sizeMiB}`)).toEqual([
    "prep-2 4",
    "reserved-2 1",
    "boot-2 384",
    "root-2 9",
  ]);
  expect(filesystems.map(({ device }) => device)).toEqual(["/dev/md/md-boot", "/dev/md/md-root"]);
  expect(luks).toBeUndefined();
});

describe("snippets", () => {
  const merged = (...bodies) => [butane(bodies[0]), { snippets: bodies.slice(1).map((body) => butane(body)) }];

  test("a header with no value removes the earlier one", () => {
    const headers = (list) => file(`contents: {source: "http://a", http_headers: [${list}]}`);
    const { contents } = rendered(...merged(headers("{name: A, value: a}, {name: B, value: b}"), headers("{name: A}")))
      .storage.files[0];
    expect(contents.httpHeaders).toEqual([{ name: "B", value: "b" }]);
  });

  test("a file that became a link does not come back with its old settings", () => {
    const { storage } = rendered(...merged(file("mode: 0600"), "storage: {links: [{path: /a, target: /b}]}", file("")));
    expect(storage).toEqual({ files: [{ group: {}, path: "/a", user: {}, contents: { verification: {} } }] });
  });

  test("partitions match by number, or else by label", () => {
    const disk = (list) => `storage: {disks: [{device: /a, partitions: [${list}]}]}`;
    const { disks } = rendered(
      ...merged(disk("{number: 1, label: a}, {label: b}"), disk("{label: b, size_mib: 2}, {number: 1, label: c}")),
    ).storage;
    expect(disks[0].partitions).toEqual([
      { label: "c", number: 1 },
      { label: "b", sizeMiB: 2 },
    ]);
  });

  test("the merged result is checked, and each warning is given once", () => {
    expect(errorsOf(...merged(file("user: {id: 5}"), file("user: {name: a}")))).toMatch(
      /both an `id` and a `name`.*merged result/,
    );
    const unit = (fields) => `systemd: {units: [{name: a.service, ${fields}}]}`;
    expect(warningsOf(...merged(unit('contents: "[A]\\nb=c"'), unit("enabled: true")))).toEqual([
      expect.stringContaining("[Install]"),
    ]);
    expect(warningsOf(...merged(file("mode: 04755"), file("user: {id: 0}")))).toHaveLength(1);
  });

  test("a source that would inherit gzip gets a warning", () => {
    const large = file(`contents: {inline: ${"a".repeat(500)}}`);
    const source = (more) => file(`contents: {source: "http://a", ${more}}`);
    expect(warningsOf(...merged(large, source("")))).toEqual([expect.stringContaining("inherits gzip")]);
    expect(warningsOf(...merged(large, source('compression: ""')))).toEqual([]);
  });

  test("the two formats do not mix", () => {
    expect(errorsOf(butane(""), { snippets: [""] })).toContain("needs its own `variant`");
    expect(errorsOf("passwd: {}", { snippets: [butane("")] })).toContain("Butane snippet");
  });
});

describe("ignition_version", () => {
  test("leaves out what an older version lacks", () => {
    expect(renderIgnition(butane(""), { version: "3.0.0" }).text).toBe(
      '{"ignition":{"config":{"replace":{"verification":{}}},"security":{"tls":{}},"timeouts":{},"version":"3.0.0"},"passwd":{},"storage":{},"systemd":{}}',
    );
  });

  test.each([
    [
      butane("storage: {luks: [{name: a, device: /a, discard: true}]}"),
      "3.3.0",
      "3 storage.luks[0].discard: Ignition 3.3.0 has no",
    ],
    [butane(file("contents: {source: 'arn:aws:s3:::a/b'}")), "3.3.0", "unsupported scheme"],
    [butane(""), "2.3.0", "3.0.0 and later"],
    ["passwd: {}", "3.3.0", "gives only 2.3.0"],
  ])("refuses what it cannot express: %j as %s", (content, version, message) => {
    expect(errorsOf(content, { version })).toContain(message);
  });
});

describe("local files", () => {
  function site() {
    const filesDir = mkdtempSync(join(tmpdir(), "frostmoln-files-"));
    onTestFinished(() => rmSync(filesDir, { recursive: true }));
    mkdirSync(join(filesDir, "tree"));
    writeFileSync(join(filesDir, "tree/.keys"), "one\r\n\r\ntwo\r\n");
    symlinkSync("../elsewhere", join(filesDir, "tree/link"));
    return { filesDir };
  }
  const tree = (more = "") => butane(`storage: {trees: [{local: /tree}], ${more}}`);

  test("a tree has its dot files and links, and fills in the document's entries", () => {
    const { files, links } = rendered(tree("links: [{path: /link, overwrite: true}]"), site()).storage;
    expect(files.map(({ path, mode }) => [path, mode])).toEqual([["/.keys", 0o644]]);
    expect(links).toMatchObject([{ path: "/link", target: "../elsewhere", overwrite: true }]);
  });

  test("from fcos 1.7.0 on, a tree has owners and modes, and then its directories too", () => {
    const options = site();
    mkdirSync(join(options.filesDir, "tree/sub"));
    const owned = (fields, version = "fcos 1.7.0") =>
      butane(`storage: {trees: [{local: tree, path: /srv/, ${fields}}]}`, version);
    const user = { id: 0 };
    expect(rendered(owned("user: {id: 0}, file_mode: 0600"), options)).toMatchObject({
      ignition: { version: "3.6.0" },
      storage: {
        directories: [
          { path: "/srv", user, mode: 0o755 },
          { path: "/srv/sub", user, mode: 0o755 },
        ],
        files: [{ path: "/srv/.keys", user, mode: 0o600 }],
        links: [{ path: "/srv/link", user }],
      },
    });
    expect(rendered(owned("dir_mode: 0700"), options).storage.directories[1]).toEqual({
      path: "/srv/sub",
      mode: 0o700,
    });
    expect(rendered(owned("file_mode: 0600"), options).storage.directories).toBeUndefined();
    expect(warningsOf(owned("dir_mode: 755"), options).join()).toContain("Write 0755");
    expect(warningsOf(owned("dir_mode: 0700", "fcos 1.6.0"), options).join()).toContain("needs `version: 1.7.0`");
  });

  test("key files may have CRLF", () => {
    const content = butane("passwd: {users: [{name: a, ssh_authorized_keys_local: [tree/.keys]}]}");
    expect(rendered(content, site()).passwd.users[0].sshAuthorizedKeys).toEqual(["one", "two"]);
  });

  test("a taken path, a missing file, a pipe and too much data are refused", () => {
    const options = site();
    const local = (name) => errorsOf(butane(file(`contents: {local: ${name}}`)), options);
    expect(errorsOf(tree("directories: [{path: /link}]"), options)).toContain("/link is already defined on line 3");
    expect(local("missing")).toContain("no such file");
    execFileSync("mkfifo", [join(options.filesDir, "tree/pipe")]);
    expect(errorsOf(tree(), options)).toContain("not a regular file");
    truncateSync(join(options.filesDir, "tree/.keys"), limits.localBytes + 1);
    expect(local("tree/.keys")).toContain("limit of 16 MiB");
  });
});

test("size, the number of snippets and the number of messages are limited", () => {
  const half = `# ${"x".repeat(limits.textBytes / 2)}`;
  expect(errorsOf(half, { snippets: [half] })).toContain("4 MiB");
  expect(errorsOf("", { snippets: Array(1001).fill("") })).toContain("limit is 1000");
  expect(warningsOf(butane(Array.from({ length: 500 }, (_, n) => `key${n}: 1`).join("\n")))).toHaveLength(20);
});
