import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { GENERATED_FOLDERS, referencePages } from "../../scripts/docs/pages";
import { ROOT } from "../../scripts/paths";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("the reference pages are what `make docs` writes", async () => {
  const paths = GENERATED_FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, "docs", folder)).map((file) => `${folder}/${file}`),
  );
  const onDisk = ["index.md", ...paths].map((path) => [path, read(`docs/${path}`)]);
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(await referencePages()));
});

test("the README and the guide quote the examples that the tests apply", () => {
  expect(read("README.md")).toContain(read("examples/quickstart/main.tf"));
  expect(read("docs/guides/mock.md")).toContain(read("examples/module-test/tests/resize.tftest.hcl"));
});

test("every link between pages leads somewhere", () => {
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((path) => path.endsWith(".md"));
  const broken = ["README.md", ...pages.map((path) => `docs/${path}`)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(ROOT, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});
