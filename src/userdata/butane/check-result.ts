import { asList, identityOf, isValues, type ListShape } from "../ignition/fields";
import { describeSite, type Report, type Site } from "../ignition/report";
import { hasContent, walk } from "../ignition/walk";
import { checkDisks } from "./check-disks";
import { checkNodes, checkUnits } from "./check-nodes";
import { checkResources } from "./check-resources";
import { butaneSchema, type Config } from "./schema";
import { specOf } from "./versions";

/** What Ignition 3.`spec` checks at boot. */
export function checkResult(config: Config, spec: number, report: Report): void {
  checkLists(config, spec, report);
  report.stopOnErrors();
  checkResources(config, spec, report);
  checkNodes(config, spec, report);
  checkDisks(config, spec, report);
  checkUnits(config, report);
  report.stopOnErrors();
}

function checkLists(config: Config, spec: number, report: Report): void {
  walk(butaneSchema, config, (shape, values) => {
    let shared: Map<string, Site> | undefined;
    for (const name in values) {
      const [field, value] = [shape.fields.get(name), values[name]];
      if (!field || field.write === "never") continue;
      if (specOf(field) > spec && value !== "" && hasContent(value)) {
        const detail = `It needs Ignition 3.${specOf(field)}.0. Raise \`ignition_version\`, or do without it.`;
        report.error([values, name], `Ignition 3.${spec}.0 has no \`${name}\``, detail);
      }
      if (field.kind !== "list" || field.appendOnly) continue;
      if (field.sharesKeys) shared ??= new Map();
      const sites = asList(value).map((item, index): Site => (isValues(item) ? [item] : [values, name, index]));
      refuseDuplicates(field, asList(value), sites, (field.sharesKeys && shared) || new Map(), report);
    }
  });
}

function refuseDuplicates(
  list: ListShape,
  items: readonly unknown[],
  sites: Site[],
  seen: Map<string, Site>,
  report: Report,
): void {
  for (const [index, site] of sites.entries()) {
    const identity = identityOf(list, items[index]);
    const first = seen.get(identity);
    if (!first) seen.set(identity, site);
    else {
      const same = list.key ? `An entry with the same \`${list.key.join("` or `")}\`` : "The same item";
      report.error(site, "An entry is a duplicate", `${same} is ${describeSite(first)}. Join the two, or remove one.`);
    }
  }
}
