// `make testacc` and `make sweep`. Each gives its exit status.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readExamples, SERVICES, whyLeftOut } from "./examples";
import { generateInputs } from "./inputs";
import { newRunPrefix, PREFIX, TAG } from "./marks";
import { hasRegistry } from "./registry";
import { formatReport } from "./report";
import { type Run, ServiceTest } from "./service-test";
import { sweep } from "./sweep";
import { objectsIn, readSchema, type Setup } from "./terraform";

export interface Options extends Pick<Setup, "env" | "providerDirectory" | "variablesFor" | "log"> {
  findTerraform(): Promise<string>;
  /** Takes the result, which holds nothing of the account. */
  print(text: string): void;
  /** Ends the tests, and starts the clean-up. */
  readonly stop: AbortSignal;
  /** Ends the clean-up too. */
  readonly abandon: AbortSignal;
}

const MARKS = `a name that starts with ${PREFIX} and the tag ${Object.entries(TAG).flat().join("=")}`;

/** Gives the endpoint's origin, which is without any login in it. */
function requireConsent({ TF_ACC, FROSTMOLN_API_ENDPOINT = "" }: NodeJS.ProcessEnv, effect: string): string {
  if (TF_ACC !== "1") throw new Error(`This ${effect}. Set TF_ACC=1 to run it. See docs/guides/acceptance-tests.md.`);
  const endpoint = URL.parse(FROSTMOLN_API_ENDPOINT);
  if (endpoint?.protocol === "https:" || endpoint?.protocol === "http:") return endpoint.origin;
  throw new Error("Set FROSTMOLN_API_ENDPOINT to the http or https URL of the API. There is no default here.");
}

function chosenServices({ SERVICES: list = "" }: NodeJS.ProcessEnv): readonly string[] {
  if (list === "") return SERVICES;
  const names = list.toLowerCase().match(/[^\s,]+/g) ?? [list];
  const unknown = names.find((name) => !SERVICES.includes(name));
  if (unknown === undefined) return [...new Set(names)];
  throw new Error(`SERVICES names ${JSON.stringify(unknown)}, which is not one of these: ${SERVICES.join(", ")}.`);
}

async function setUp({ findTerraform, ...options }: Options): Promise<Setup> {
  return { ...options, terraform: await findTerraform(), scratch: mkdtempSync(join(tmpdir(), "frostmoln-testacc-")) };
}

/** Logs what `work` throws, unless that is only the abort. */
async function logFailure<T>(work: Promise<T>, signal: AbortSignal, { log }: Setup): Promise<T | undefined> {
  return work.catch((error: unknown) => void (error === signal.reason || log(String(error))));
}

/** Returns whether all that the test made is gone. */
async function cleanUp(test: ServiceTest, { setup, schema, runPrefix }: Run, signal: AbortSignal): Promise<boolean> {
  await test.destroy(signal);
  if (!test.mayHaveLostObjects) return true;
  setup.log("Looking for objects that this run left behind");
  return sweep(setup, schema, runPrefix, signal);
}

export async function testaccCommand(options: Options): Promise<number> {
  const { env, log, print, stop, abandon } = options;
  const origin = requireConsent(env, "creates real objects, which cost money");
  const services = chosenServices(env);
  log(`This costs money: it creates real objects at ${origin}, and then destroys them.`);
  log(`Each has ${MARKS}. Ctrl-C stops the run and cleans up.\n`);

  const setup = await setUp(options);
  const tests: ServiceTest[] = [];
  const unclean: ServiceTest[] = [];
  try {
    const [schema, inputs] = [await readSchema(setup, stop), await generateInputs()];
    const run = { setup, schema, inputs, runPrefix: newRunPrefix(), allExamples: readExamples() };
    const account = {
      usesApiKey: Boolean(env.FROSTMOLN_API_KEY),
      hasRegistry: services.includes("registry") && (await hasRegistry(setup, stop)),
    };
    const leftOut = new Map<string, string>();
    for (const service of services) {
      const examples = run.allExamples.filter((example) => {
        const reason = example.service === service && whyLeftOut(example, account);
        if (reason) leftOut.set(example.name, reason);
        return reason === undefined;
      });
      if (examples.length > 0) tests.push(new ServiceTest(service, examples, run));
    }

    for (const test of tests) {
      if (stop.aborted) break;
      await logFailure(test.exercise(stop), stop, setup);
      if (!(await logFailure(cleanUp(test, run, abandon), abandon, setup))) unclean.push(test);
    }

    const rows = tests.flatMap((test) => test.rows);
    print(`\n${formatReport(rows, leftOut)}`);
    return rows.length > 0 && unclean.length === 0 && rows.every(({ verdict }) => verdict === "passed") ? 0 : 1;
  } finally {
    if (unclean.length > 0) log("\nObjects may be left, and they cost money. Run `make sweep` to delete them.");
    const withState = unclean.filter(({ workspace }) => objectsIn(workspace.readState()).length > 0);
    for (const { workspace } of withState) log(`Terraform's state of them is kept in ${workspace.directory}.`);
    if (withState.length === 0) rmSync(setup.scratch, { recursive: true, force: true });
  }
}

export async function sweepCommand(options: Options): Promise<number> {
  const { env, log, print, stop } = options;
  const origin = requireConsent(env, "deletes the objects that acceptance tests left behind");
  log(`Deleting each object at ${origin} that has ${MARKS}.`);
  const setup = await setUp(options);
  try {
    const isComplete = await logFailure(sweep(setup, await readSchema(setup, stop), PREFIX, stop), stop, setup);
    print(isComplete ? "No test object is left." : "Test objects may be left. See the messages above.");
    return isComplete ? 0 : 1;
  } finally {
    rmSync(setup.scratch, { recursive: true, force: true });
  }
}
