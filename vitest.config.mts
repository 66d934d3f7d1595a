import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const TESTS = join(import.meta.dirname, "test");
// These are slow, or need root, tools that only .ci/run installs, or another build.
const ciOnly = process.env.CI === "true" ? [] : ["**/*.ci.test.ts"];

const testFiles = readdirSync(TESTS, { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".test.ts"))
  .map((path) => ({ path: `test/${path}`, source: readFileSync(join(TESTS, path), "utf8") }));
const testsThat = (fit: (file: { path: string; source: string }) => boolean) =>
  testFiles.filter(fit).map(({ path }) => path);

const needsBuild = (source: string) => /support\/(cloud|terraform|sshd)/.test(source);

/** Tests that use the in-process Terraform and no real one. They need no build of the provider, and no CLI. */
const inProcess = testsThat(({ path, source }) => {
  const usesIt = /^test\/(suite|soak|safety)\//.test(path) || source.includes("support/in-process");
  return usesIt && !needsBuild(source);
});

/** These change their process, or fill the pools of src/ssh and src/api. The rest share workers, which is much faster. */
const isolated = testsThat(
  ({ path, source }) =>
    !inProcess.includes(path) && (/^test\/(ssh|api)\//.test(path) || /\bvi\.|\binProcess\b/.test(source)),
);
const globalSetup = "test/support/global-setup.ts";

/** Virtual time must stand still while a module loads. See test/support/in-process/clock.ts. */
const holdClockForImports = {
  name: "hold-clock-for-imports",
  transform(code: string, id: string) {
    if (!id.startsWith(join(import.meta.dirname, "src"))) return null;
    const held = code.replace(/\bimport\("[^"]+"\)/g, "(globalThis.holdClockFor ?? ((loading) => loading))($&)");
    return held === code ? null : { code: held, map: null };
  },
};

const project = (test: TestProjectInlineConfiguration["test"]) => ({
  plugins: [holdClockForImports],
  test: {
    maxConcurrency: 2,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Compiling src/ is most of the time that a short run takes.
    experimental: { fsModuleCache: true },
    ...test,
  },
});

const all = [
  project({ name: "in-process", include: inProcess, exclude: ciOnly, isolate: false }),
  project({ name: "isolated", include: isolated, exclude: ciOnly, globalSetup }),
  project({
    name: "main",
    include: ["test/**/*.test.ts"],
    exclude: [...ciOnly, ...inProcess, ...isolated],
    isolate: false,
    globalSetup,
  }),
];

/** For `make test-fast`: the tests of what all types share, as far as they need no build and no CLI. */
const fastFiles = testsThat(
  ({ path, source }) =>
    /^test\/(suite|engine|api|framework)\//.test(path) && !needsBuild(source) && !path.endsWith(".ci.test.ts"),
);
const fast = [
  project({ name: "in-process", include: fastFiles.filter((path) => !isolated.includes(path)), isolate: false }),
  project({ name: "isolated", include: fastFiles.filter((path) => isolated.includes(path)) }),
];

/** vitest starts the largest files first. These are small and slow, and would be left running alone at the end. */
const SLOW = /\.ci\.test|(faults|every-resource|model|marked-secrets|examples|other-owners|wrong-answers)\.test/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(SLOW.test(moduleId));
    // A worker is kept only from one file of a project to the next.
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a),
    );
  }
}

export default defineConfig({
  // Most of a full run is spent waiting for Terraform, so it takes four workers to keep two cores busy.
  test: process.env.FAST
    ? { maxWorkers: 2, projects: fast }
    : { maxWorkers: 4, projects: all, sequence: { sequencer: SlowFirst } },
});
