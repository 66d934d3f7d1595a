// Compares what an account's API answers with what the declarations expect. It only reads.

import type { Api } from "../../api/api";
import type { AnyDataSource, Context, Schema } from "../../framework";
import { withDefaults } from "../../framework/defaults";
import type { AnyProvider } from "../../framework/provider";
import type { ObjectType } from "../declare/object-type";
import { isLookup } from "../lookups/lookup";
import { objectTypeOf } from "../plan/references";
import type { PlatformProvider } from "../provider/platform";
import { returnsSecret } from "../read/describe";
import { checkObjects } from "./objects";
import { Parents } from "./parents";
import { HOLDS_SECRET, type Probe, probeOf } from "./probe";
import { fitsUnless, nothing, type Verdict, verdictOf, worstOf } from "./verdict";

export interface Row extends Verdict {
  readonly type: string;
}

/** A data source that needs no argument, such as the list of flavors. */
const needsNoArgument = <P>(source: AnyDataSource<P>): boolean =>
  isLookup(source) &&
  Object.entries(source.attributes).every(
    ([name, { mode, sensitive }]) => mode !== "required" && !sensitive && (name !== "id" || mode === "computed"),
  );

/** For each resource that reads the API, the way to its verdict. */
async function resourceChecks<P>(provider: AnyProvider<P>, api: Api): Promise<Map<string, () => Promise<Verdict>>> {
  const readable = new Map<string, ObjectType>();
  const parents = new Parents(api, readable);
  const checks = new Map<string, () => Promise<Verdict>>();

  async function check(type: ObjectType | undefined, { skip, places, reads = [], read }: Probe): Promise<Verdict> {
    if (skip) return nothing(skip);
    if (type && !read && reads.length === 0) {
      return checkObjects(type, (await places?.(api)) ?? parents.places(type), parents.neighbours(type), api);
    }
    const verdicts: Verdict[] = [];
    for (const other of reads) verdicts.push((await checks.get(other)?.()) ?? nothing());
    if (read) verdicts.push((await read(api, (name) => parents.objectsOf(name))) ? fitsUnless([]) : nothing());
    return worstOf(verdicts);
  }

  for (const [name, load] of Object.entries(provider.resources)) {
    const resource = await load();
    const type = objectTypeOf(resource);
    const probe = type && returnsSecret(type) ? { skip: HOLDS_SECRET } : probeOf(resource);
    if (!type && !probe) continue;
    if (type && !probe?.skip) readable.set(name, type);
    let verdict: Promise<Verdict> | undefined;
    checks.set(name, () => (verdict ??= check(type, probe ?? {}).catch(verdictOf)));
  }
  return checks;
}

export async function checkAccount<P extends PlatformProvider>(
  provider: AnyProvider<P>,
  context: Omit<Context<Schema, P>, "typeName">,
  api: Api,
  progress: (type: string, done: number, total: number) => void,
): Promise<Row[]> {
  const checks = await resourceChecks(provider, api);
  for (const [typeName, load] of Object.entries(provider.dataSources)) {
    const source = await load();
    const read = () => source.read(withDefaults(source.attributes, {}), { ...context, typeName, error() {} });
    if (needsNoArgument(source)) checks.set(`data.${typeName}`, () => read().then(() => fitsUnless([]), verdictOf));
  }

  const rows: Row[] = [];
  for (const [type, run] of [...checks].sort(([a], [b]) => (a < b ? -1 : 1))) {
    progress(type, rows.length + 1, checks.size);
    rows.push({ type, ...(await run()) });
  }
  return rows;
}
