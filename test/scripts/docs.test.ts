import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { GENERATED_FOLDERS, listExample, referencePages } from "../../scripts/docs/pages";
import { ROOT } from "../../scripts/paths";
import { combineServices, optional, required, string } from "../../src/framework";
import { providerSchemaMessage } from "../../src/plugin/schema-messages";
import { frostmoln } from "../../src/provider";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("the reference pages are what `make docs` writes", async () => {
  const paths = GENERATED_FOLDERS.filter((folder) => existsSync(join(ROOT, "docs", folder))).flatMap((folder) =>
    readdirSync(join(ROOT, "docs", folder)).map((file) => `${folder}/${file}`),
  );
  const onDisk = ["index.md", ...paths].map((path) => [path, read(`docs/${path}`)]);
  expect(Object.fromEntries(onDisk)).toEqual(Object.fromEntries(await referencePages()));
});

test("the README quotes the example that the tests apply", () => {
  expect(read("README.md")).toContain(read("examples/quickstart/main.tf"));
});

test("the README's table has every type, and no other", () => {
  const rows = read("README.md")
    .split("## Types")[1]
    .split("\n## ")[0]
    .match(/^\| .*`.*/gm);
  const column = (index) => rows.flatMap((row) => row.split("|")[index].match(/(?<=`)\w+(?=`)/g)).sort();
  const served = (catalog) => Object.keys(catalog).map((name) => name.replace("frostmoln_", ""));
  expect(column(2)).toEqual(served(frostmoln.resources).sort());
  expect(column(3)).toEqual(served(frostmoln.dataSources).sort());
});

test("every link between pages leads somewhere", () => {
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((path) => path.endsWith(".md"));
  const broken = ["README.md", "CONTRIBUTING.md", ...pages.map((path) => `docs/${path}`)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(ROOT, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test("every link to a heading finds it", () => {
  const anchorsIn = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((path) => path.endsWith(".md"));
  const broken = ["README.md", "CONTRIBUTING.md", ...pages.map((path) => `docs/${path}`)].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#(?!nested--)([^)]+)/g)]
      .filter(([, target, anchor]) => !anchorsIn(target ? join(dirname(page), target) : page).includes(anchor))
      .map(([, target, anchor]) => `${page}: ${target}#${anchor}`),
  );
  expect(broken).toEqual([]);
});

test("a list resource's example has its required filters", () => {
  const filters = { name: optional(string, ""), zone_id: required(string, "") };
  expect(listExample("frostmoln_record", filters)).toBe(`list "frostmoln_record" "all" {
  provider = frostmoln
  limit    = 1000

  config {
    zone_id = var.zone_id
  }
}`);
});

test("notes go on the reference page, and not into the schema", async () => {
  const declared = async () => ({ doc: "Short.", notes: "Much longer.", attributes: {} });
  const service = { resources: { frostmoln_vpc: declared }, dataSources: { frostmoln_vpc: declared } };
  const provider = { ...frostmoln, ...combineServices([service]) };
  const pages = await referencePages(provider);
  for (const folder of ["resources", "data-sources"]) expect(pages.get(`${folder}/vpc.md`)).toContain("Much longer.");
  expect(JSON.stringify(await providerSchemaMessage(provider))).not.toContain("Much longer.");
});

test("a page says once what each change does, and where an ID comes from", () => {
  const listener = read("docs/resources/appgw_listener.md");
  expect(listener.match(/\breplaces\*\* the resource|replaces the resource/g)).toHaveLength(1);
  expect(listener).toMatch(/^- `gateway_id` .* Use the `id` of a \[`frostmoln_application_gateway`\]/m);
  const [replacing, refused] = read("docs/resources/redis_instance.md").split("**replaces**")[1].split("**cannot be");
  expect(replacing).toContain("`vpc_id`, `subnet_id`:");
  expect([replacing.includes("require_tls"), refused.includes("require_tls")]).toEqual([false, true]);
});
