// Compares what an account's API answers with what the declarations expect. It only reads.
import type { Api } from "../../api/api";
import type { AnyDataSource, Context, Schema } from "../../framework";
import { withDefaults } from "../../framework/defaults";
import type { AnyProvider } from "../../framework/provider";
import { isLookup } from "../lookup";
import { objectTypeOf } from "../object-resource";
import type { PlatformProvider } from "../platform";
import { checkObjects, parentsOf, type Seen } from "./objects";
import { fitsUnless, type Verdict, verdictOf } from "./verdict";

export interface Row extends Verdict {
  readonly type: string;
}

/** A data source that needs no argument, such as the list of flavors. */
const isCatalog = <P>(source: AnyDataSource<P>): boolean =>
  isLookup(source) &&
  Object.entries(source.attributes).every(
    ([name, { mode, sensitive }]) => mode !== "required" && !sensitive && (name !== "id" || mode === "computed"),
  );

export async function checkAccount<P extends PlatformProvider>(
  provider: AnyProvider<P>,
  context: Omit<Context<Schema, P>, "typeName">,
  api: Api,
  progress: (type: string, done: number, total: number) => void,
): Promise<Row[]> {
  const seen: Seen = new Map();
  const checks: { type: string; depth: number; run(): Promise<Verdict> }[] = [];
  for (const [type, load] of Object.entries(provider.resources)) {
    const declared = objectTypeOf(await load());
    const run = declared && (() => checkObjects(declared, `${type.replace("frostmoln_", "")}_id`, api, seen));
    if (run) checks.push({ type, depth: parentsOf(declared).length, run });
  }
  for (const [typeName, load] of Object.entries(provider.dataSources)) {
    const source = await load();
    const read = () => source.read(withDefaults(source.attributes, {}), { ...context, typeName, error() {} });
    if (isCatalog(source))
      checks.push({ type: `data.${typeName}`, depth: 0, run: () => read().then(() => fitsUnless([]), verdictOf) });
  }

  // Parents come first, since their lists give the IDs under which children are looked for.
  const rows: Row[] = [];
  for (const { type, run } of checks.sort((a, b) => a.depth - b.depth)) {
    progress(type, rows.length + 1, checks.length);
    rows.push({ type, ...(await run()) });
  }
  return rows.sort((a, b) => (a.type < b.type ? -1 : 1));
}
