// Every code block in the README and the guides is checked here, by its kind. The commands for installing are also run,
// by the tests of the npm package and of a release.
import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { expect, inject, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { EXECUTABLE, ROOT } from "../../scripts/paths";
import { formatReport, Row, STEPS } from "../../scripts/testacc/report";
import { cloud } from "../support/cloud";
import { providerExecutable, scratchDirectory, workspace } from "../support/terraform";
import { BLOCKS, blocksOf, codeBlock, parseBlocks, readPage } from "./code-blocks";
import { writeAsModules, writeAsRoot } from "./fragments";
import { commandsOf } from "./shell";

const CHECKED_KINDS = ["configuration", "query", "module-test", "cli-configuration", "shell", "yaml", "json"];
const DOCUMENTED_MOCK = "http://127.0.0.1:8080/_mock";

const textsUnder = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((path) => path.endsWith(ending))
    .map((path) => readPage(`${folder}/${path}`));

async function problemsIn(tf, ...flags) {
  const { diagnostics } = JSON.parse((await tf.run("validate", "-json", ...flags)).stdout);
  return diagnostics
    .filter(({ summary }) => !summary.includes("development overrides"))
    .map(({ range, summary, detail, snippet }) => `${range?.filename}: ${summary}: ${detail} ${snippet?.code}`);
}

/** The switching guide installs this provider under a second address, so that is served too. */
function validator() {
  const directory = scratchDirectory();
  symlinkSync(providerExecutable(), join(directory, "terraform-provider-fm"));
  return workspace({ cli: "modern", providers: { "example.com/team/fm": directory } });
}
const needsRoot = ({ kind, code }) => kind === "query" || /^import \{/m.test(code);

test("Terraform validates every configuration, and finds the mistakes in a planted page", async () => {
  const planted = [
    'resource "frostmoln_instance" "web" {\n  # ...\n  flavour_id = "gp1.small"\n}',
    'resource "frostmoln_vpc" "main" {\n  # ...\n  cidr = "10.0.0.0/33"\n}',
    'resource "frostmoln_vpc" "main" {\n  name = "no CIDR, and no ellipsis"\n}',
    "user_data = frostmoln_vpc.main.no_such_attribute",
  ];
  const mistakes = parseBlocks("planted.md", planted.map((code) => `\`\`\`hcl\n${code}\n\`\`\`\n`).join(""));
  const tf = validator();
  await writeAsModules(tf, [...blocksOf("configuration").filter((block) => !needsRoot(block)), ...mistakes]);
  expect((await problemsIn(tf)).sort()).toEqual([
    expect.stringMatching(/^planted.md:1\/.*"flavour_id" is not expected/),
    expect.stringMatching(/^planted.md:13\/.*"cidr" is required/),
    expect.stringMatching(/^planted.md:18\/.*no_such_attribute/),
    expect.stringMatching(/^planted.md:7\/.*10\.0\.0\.0\/33/),
  ]);

  for (const block of blocksOf("configuration", "query").filter(needsRoot)) {
    const root = validator();
    await writeAsRoot(root, block);
    expect(await problemsIn(root, ...(block.kind === "query" ? ["-query"] : [])), block.where).toEqual([]);
  }
});

test("a module's test is quoted from the examples, whose tests Terraform runs", () => {
  const examples = textsUnder("examples", ".tftest.hcl").join("\n");
  for (const { where, code } of blocksOf("module-test")) expect(examples, where).toContain(code);
});

// OpenTofu is installed only in CI.
test.each(["default", "tofu"].filter((cli) => cli in inject("clis")))(
  "%s loads every CLI configuration",
  async (cli) => {
    const tf = workspace({ cli });
    for (const { where, code } of blocksOf("cli-configuration")) {
      writeFileSync(tf.env.TF_CLI_CONFIG_FILE, code);
      expect((await tf.ok("version")).text, where).not.toMatch(/problems|Error|Warning/);
    }
  },
);

test("the commands of Terraform, the provider and make exist, with the flags shown", async () => {
  const tf = workspace({ cli: "modern" });
  const providerHelp = execFileSync(providerExecutable(), ["--help"], { encoding: "utf8" });
  const terraformHelps = {};
  async function terraformHelp(command) {
    // The help of apply and destroy leaves the flags that they share with plan to its help. None has -invoke.
    const shared = ["apply", "destroy"].includes(command) ? `${await terraformHelp("plan")} -invoke` : "";
    terraformHelps[command] ??= (await tf.run(command, "-help")).text;
    return terraformHelps[command] + shared;
  }
  const flagsIn = (args) => args.flatMap((word) => word.match(/^--?[a-z-]+/) ?? []);
  const checks = {
    terraform: async ([command, ...args]) => {
      const help = await terraformHelp(command);
      expect(help).toMatch(new RegExp(`Usage: terraform (\\[global options\\] )?${command}\\b`));
      return flagsIn(args).filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(help));
    },
    [EXECUTABLE]: ([command, ...args]) => {
      const [help = ""] = new RegExp(`^  ${command} .*(\n    .*)*`, "m").exec(providerHelp) ?? [];
      return [command, ...flagsIn(args)].filter((word) => !new RegExp(`${word}(?![\\w-])`).test(help));
    },
    make: (args) => {
      const targets = /^\.PHONY: (.*)/m.exec(readPage("Makefile"))[1].split(" ");
      return args.filter((word) => !/^-|=/.test(word) && !targets.includes(word));
    },
  };
  for (const block of blocksOf("shell")) {
    for (const [program, ...args] of commandsOf(block)) {
      expect((await checks[program]?.(args)) ?? [], `${block.where}: unknown to ${program}`).toEqual([]);
    }
  }
});

test("the mock accepts every request that is shown for it", async () => {
  const { mock } = await cloud();
  const options = { request: { type: "string", short: "X" }, data: { type: "string", short: "d" } };
  const blocks = blocksOf("shell").filter(({ code }) => code.includes(DOCUMENTED_MOCK));
  expect(blocks).not.toEqual([]);
  for (const block of blocks) {
    const { id } = await mock.seed("instances");
    for (const [, ...args] of commandsOf(block, { ID: id }).filter(([program]) => program === "curl")) {
      const { values, positionals } = parseArgs({ args, options, strict: false });
      const method = values.request ?? (values.data ? "POST" : "GET");
      await mock.control(method, positionals[0].replace(DOCUMENTED_MOCK, ""), values.data && JSON.parse(values.data));
    }
    await mock.control("POST", "/reset");
  }
});

test("YAML and JSON parse", () => {
  for (const { where, code } of blocksOf("yaml")) expect(() => parseYaml(code), where).not.toThrow();
  for (const { where, code } of blocksOf("json")) expect(() => JSON.parse(code), where).not.toThrow();
});

test("the sample of an acceptance report is what would be printed", () => {
  const rows = ["dns_zone", "volume", "volume_attachment"].map((example) => new Row(example));
  rows[0].fail("shown", "description differs");
  rows[0].fail("plan", "it plans to update");
  rows[2].results.tags = "n/a";
  for (const row of rows) for (const step of STEPS) row.pass(step);
  expect(formatReport(rows, new Map())).toContain(codeBlock("docs/guides/acceptance-tests.md", "FAILED"));
});

test("a block of any other kind, such as sample output, has a test that takes it with codeBlock", () => {
  const taken = textsUnder("test", ".test.ts")
    .flatMap((source) => [...source.matchAll(/\bcodeBlock\(\s*"(.+?)",\s*"(.+?)",?\s*\)/g)])
    .map(([, page, text]) => codeBlock(page, text));
  const unchecked = BLOCKS.filter(({ kind, code }) => !CHECKED_KINDS.includes(kind) && !taken.includes(code));
  expect(unchecked.map(({ where }) => where)).toEqual([]);
});
