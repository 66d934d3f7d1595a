import { argumentsOf, configuration, PROVIDER } from "./configuration";
import { readDirectly } from "./direct-read";
import { type Example, withDependencies } from "./examples";
import { isBeingDeleted } from "./marks";
import { Row, type Step } from "./report";
import { argumentsNotShown } from "./shown";
import {
  type Attributes,
  type Diagnostic,
  type Files,
  objectsIn,
  openWorkspace,
  type ProviderSchema,
  plannedChanges,
  type Result,
  type Setup,
  type Workspace,
} from "./terraform";

export interface Run {
  readonly setup: Setup;
  readonly schema: ProviderSchema;
  readonly runPrefix: string;
  readonly inputs: Files;
  readonly allExamples: readonly Example[];
}

interface SavedPlan {
  readonly resource_changes?: readonly {
    readonly address: string;
    readonly change: { readonly actions: readonly string[]; readonly before: Attributes | null };
  }[];
}

const declares = ({ addresses }: Example, address = "") => addresses.includes(address.replace(/\[.*/, ""));

/** An error's text has names and IDs in it, so only the status goes into the report. */
const reasonOf = ({ detail = "" }: Partial<Diagnostic>) => /\bHTTP [1-5]\d\d\b/.exec(detail)?.[0] ?? "error";

/** Takes one service's examples through their life together, with the examples of other services that they stand on. */
export class ServiceTest {
  /** It holds the state of everything that was made. */
  readonly workspace: Workspace;
  /** For reads from a copy of that state. Nothing is written to the platform from here. */
  private readonly copy: Workspace;
  private readonly needed: readonly Example[];
  private readonly rowsByExample = new Map<Example, Row>();
  /** A create that failed may have made an object that is not in state. */
  mayHaveLostObjects = false;

  constructor(
    private readonly service: string,
    private readonly examples: readonly Example[],
    private readonly run: Run,
  ) {
    this.workspace = openWorkspace(run.setup);
    this.copy = openWorkspace(run.setup);
    this.needed = withDependencies(examples, run.allExamples);
    for (const example of examples) this.rowOf(example);
  }

  /** Another service's example has a row only if it failed here. */
  get rows(): Row[] {
    return [...this.rowsByExample.values()];
  }

  async exercise(signal: AbortSignal): Promise<void> {
    this.workspace.configure(this.files());
    const made = await this.apply("apply", this.examples, signal);
    for (const example of made.examples) this.rowOf(example).pass("apply");

    // This comes before any update, which could send again what the create lost.
    await this.compareImport("shown", made.examples, this.files(), signal);
    await this.expectEmptyPlan(made.examples, signal);

    const files = this.files(made.examples);
    const retagged = await this.changeTags(made.examples, files, signal);
    await this.compareImport("import", retagged, files, signal);
  }

  /** Destroys whatever is in state, and then asks the platform for each object again. */
  async destroy(signal: AbortSignal): Promise<void> {
    const state = this.workspace.readState();
    if (objectsIn(state).length === 0) return;
    this.run.setup.log(`${this.service}: destroy`);
    // State alone has the order, and an example that cannot be evaluated must not stop the clean-up.
    this.workspace.configure(PROVIDER);
    const { errors, messages } = await this.workspace.run("destroy", ["-auto-approve"], signal);
    // With no configuration, an error has no address.
    const refused = this.needed.filter((example) =>
      messages.some(({ type, hook }) => type === "apply_errored" && declares(example, hook?.resource?.addr)),
    );
    this.blame("destroy", errors, refused.length > 0 ? refused : this.examples);
    // One object that cannot be read stops a destroy before it deletes anything.
    if (errors.length > 0) await this.workspace.run("destroy", ["-auto-approve", "-refresh=false"], signal);

    this.copy.configure(PROVIDER);
    // The provider is slow to believe that a tainted object is gone. The sweep after a failed create looks for those.
    this.copy.writeState(state.filter(({ instances }) => instances.every(({ status }) => status !== "tainted")));
    const again = await this.copy.run("apply", ["-refresh-only", "-auto-approve"], signal);
    this.blame("destroy", again.errors, this.examples);
    const refreshed = again.errors.length > 0 ? [] : objectsIn(this.copy.readState());
    const stillShown = refreshed.filter(({ attributes }) => !isBeingDeleted(attributes));
    for (const { address } of [...objectsIn(this.workspace.readState()), ...stillShown]) {
      this.ownerOf(address)?.fail("destroy", "it still exists");
      this.mayHaveLostObjects = true;
    }
    for (const example of this.examples) {
      if (objectsIn(state).some(({ address }) => declares(example, address))) this.rowOf(example).pass("destroy");
    }
  }

  private async expectEmptyPlan(examples: readonly Example[], signal: AbortSignal): Promise<void> {
    const planned = await this.attempt("plan", examples, (targets) => this.workspace.run("plan", targets, signal));
    for (const { address, action } of planned.changes) this.ownerOf(address)?.fail("plan", `it plans to ${action}`);
    for (const example of planned.examples) this.rowOf(example).pass("plan");
  }

  private async changeTags(examples: readonly Example[], files: Files, signal: AbortSignal) {
    this.workspace.configure(files);
    const applied = await this.apply("tags", examples, signal);
    for (const example of applied.examples) {
      const row = this.rowOf(example);
      const tagged = this.objectsOf(example).filter(({ attributes }) => "tags_all" in attributes);
      for (const { address } of tagged) {
        const action = applied.changes.find((change) => change.address === address)?.action;
        if (action !== "update") row.fail("tags", action ? `it plans to ${action}` : "it plans no change");
      }
      row.results.tags ??= tagged.length > 0 ? "ok" : "n/a";
    }
    return applied.examples;
  }

  /** Plans an import of the examples' objects, and compares what it reads with what was applied. */
  private async compareImport(
    step: "shown" | "import",
    examples: readonly Example[],
    files: Files,
    signal: AbortSignal,
  ) {
    const importable = (example: Example) => this.objectsOf(example).filter(({ identity }) => identity);
    const imports = examples.map((example) => [
      `${example.name}.import.tf.json`,
      JSON.stringify({ import: importable(example).map(({ address, identity }) => ({ to: address, identity })) }),
    ]);
    this.copy.configure({ ...files, ...Object.fromEntries(imports) });
    const imported = new Set(examples.flatMap(importable).map(({ address }) => address));
    const state = this.workspace.readState();
    this.copy.writeState(
      state.filter((resource) => !objectsIn([resource]).some(({ address }) => imported.has(address))),
    );

    const planned = await this.attempt(step, examples, (targets) =>
      this.copy.run("plan", ["-refresh=false", "-out=import.plan", ...targets], signal),
    );
    if (planned.examples.length === 0) return;
    const { resource_changes = [] } = await this.copy.document<SavedPlan>("show", ["import.plan"], signal);

    for (const example of planned.examples) {
      const row = this.rowOf(example);
      for (const { type, address, attributes } of importable(example)) {
        const change = resource_changes.find((each) => each.address === address)?.change;
        const direct = await readDirectly(this.run.setup, type, attributes, signal).catch((error: Error) => {
          signal.throwIfAborted();
          this.run.setup.log(`  Error: ${error.message} (${address})`);
          row.fail(step, reasonOf({ detail: error.message }));
        });
        if (!direct) continue;
        const shown = { ...change?.before, ...direct };
        for (const name of argumentsNotShown(type, argumentsOf(this.run.schema, type), attributes, shown)) {
          const reason = `${name} differs`;
          // What was right before the update and is wrong after it was lost by the update.
          if (step === "shown") row.fail(step, reason);
          else if (name === "tags" || !row.notes.has(`shown: ${reason}`)) row.fail("tags", reason);
        }
        if (step === "import" && change?.actions.includes("delete")) row.fail(step, "it plans to replace");
      }
      row.results[step] ??= importable(example).length > 0 ? "ok" : "n/a";
    }
  }

  private apply(step: Step, examples: readonly Example[], signal: AbortSignal) {
    return this.attempt(step, examples, async (targets) => {
      const mayHaveLostBefore = this.mayHaveLostObjects;
      // This stands if the command is interrupted.
      this.mayHaveLostObjects = true;
      const result = await this.workspace.run("apply", ["-auto-approve", ...targets], signal);
      this.mayHaveLostObjects = mayHaveLostBefore || result.messages.some(({ type }) => type === "apply_errored");
      return result;
    });
  }

  /**
   * Runs a command for the examples. If it fails, it runs again without those at fault and those that stand on them,
   * so that one fault does not hide the other results. Gives the examples for which it succeeded.
   */
  private async attempt(step: Step, examples: readonly Example[], command: (targets: string[]) => Promise<Result>) {
    const changes: ReturnType<typeof plannedChanges> = [];
    let remaining = examples;
    while (remaining.length > 0) {
      this.run.setup.log(`${this.service}: ${step}`);
      const addresses = remaining.length === this.examples.length ? [] : remaining.flatMap((each) => each.addresses);
      const result = await command(addresses.map((address) => `-target=${address}`));
      changes.push(...plannedChanges(result));
      if (result.errors.length === 0) break;

      const atFault = this.blame(step, result.errors, remaining);
      const unaffected = remaining.filter((example) => {
        const cause = withDependencies([example], this.needed).find((each) => atFault.has(each));
        if (cause && cause !== example) this.rowOf(example).notes.add(`${step}: needs ${cause.name}`);
        return !cause;
      });
      remaining = unaffected.length < remaining.length ? unaffected : [];
    }
    return { examples: remaining, changes };
  }

  /** Records each error against the example that it names. One that names none counts against all the suspects. */
  private blame(step: Step, errors: readonly Diagnostic[], suspects: readonly Example[]): Set<Example> {
    const atFault = new Set<Example>();
    for (const error of errors) {
      const named = this.needed.find(
        (example) => declares(example, error.address) || error.range?.filename.startsWith(`${example.name}.`),
      );
      for (const example of named ? [named] : suspects) {
        this.rowOf(example).fail(step, reasonOf(error));
        atFault.add(example);
      }
    }
    return atFault;
  }

  private files(retagged: readonly Example[] = []): Files {
    return { ...this.run.inputs, ...configuration(this.needed, { ...this.run, retagged }) };
  }

  private objectsOf(example: Example) {
    return objectsIn(this.workspace.readState()).filter(({ address }) => declares(example, address));
  }

  private ownerOf(address: string): Row | undefined {
    const example = this.needed.find((each) => declares(each, address));
    return example && this.rowOf(example);
  }

  private rowOf(example: Example): Row {
    const name = this.examples.includes(example) ? example.name : `${example.name} (for ${this.service})`;
    const row = this.rowsByExample.get(example) ?? new Row(name);
    this.rowsByExample.set(example, row);
    return row;
  }
}
