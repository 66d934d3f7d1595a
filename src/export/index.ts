// Turns a tenant into a Terraform project. docs/architecture.md describes the steps.

import type { Api } from "../api/api";
import { type Inventory, loadInventory, type TenantObject } from "../engine";
import { type Catalog, loadCatalog, type Services } from "./catalog";
import { sortedBy } from "./collections";
import { writeExpressions } from "./expressions";
import { type Filters, isTagged, pickTypes } from "./filters";
import { giveLabels } from "./labels";
import { type Lookups, openLookups } from "./lookups";
import { findOmissions } from "./omissions";
import { addDependencies } from "./order";
import { projectFiles } from "./project";
import type { Export, Remark } from "./report";
import { type ResourceBlock, resourceBlockOf } from "./resource-block";
import { holdsIds, indexTargets } from "./targets";
import { type Caller, whyNotImportable } from "./trial-plan";
import { Variable } from "./variables";

export interface ExportRequest extends Filters {
  readonly services: Services;
  /** The provider's address. */
  readonly source: string;
  progress(line: string): void;
}

const PROGRESS_STEP = 500;

export async function exportTenant(request: ExportRequest, caller: Caller & { readonly api: Api }): Promise<Export> {
  const catalog = await loadCatalog(request.services);
  const inventory = await (await loadInventory()).openInventory(caller, catalog.rulesOf, counter(request));
  const typeNames = pickTypes(request.only, [...inventory.types.values()], catalog).map(({ name }) => name);
  const objects = await readTypes(typeNames, inventory, request);
  const picked = objects.filter((object) => isTagged(object, request.tags));

  const lookups = openLookups(inventory, catalog);
  const omissions = await findOmissions(picked, inventory, catalog, lookups);
  const blocks: ResourceBlock[] = [];
  const leftOut: Remark[] = [];
  const unfit: Remark[] = [];
  for (const object of picked) {
    const reason = omissions.get(object);
    if (typeof reason === "string") leftOut.push([object, reason]);
    if (reason) continue;
    const block = await resourceBlockOf(object, catalog.rulesOf(object.type), inventory.tenant);
    const problem = await whyNotImportable(block, caller);
    if (problem) unfit.push([object, problem]);
    else blocks.push(block);
  }

  await link(blocks, objects, inventory, catalog, lookups);
  const needed = inventory.withSources(typeNames);
  return {
    ...{ files: projectFiles(blocks, catalog, request.source), blocks, leftOut, unfit },
    gaps: inventory.gaps.filter(({ typeName }) => needed.has(typeName)),
    sideGaps: inventory.gaps.filter(({ typeName }) => !needed.has(typeName)),
  };
}

function counter({ progress }: ExportRequest): (count: number) => void {
  let total = 0;
  return (count) => {
    const isNewStep = Math.floor((total + count) / PROGRESS_STEP) > Math.floor(total / PROGRESS_STEP);
    total += count;
    if (isNewStep) progress(`${total} objects read so far`);
  };
}

/** In an order that does not depend on the platform's, since it decides which reference of a circle is dropped. */
async function readTypes(typeNames: readonly string[], inventory: Inventory, { progress }: ExportRequest) {
  let done = 0;
  const reads = typeNames.map(async (name) => {
    const objects = await inventory.objectsOf(name);
    progress(`[${++done}/${typeNames.length}] ${name}: ${objects.length}`);
    return sortedBy(objects, (object) => `${object.name} ${object.importId}`);
  });
  return (await Promise.all(reads)).flat();
}

/** Gives the blocks their expressions, their order and their labels. */
async function link(
  blocks: readonly ResourceBlock[],
  objects: readonly TenantObject[],
  inventory: Inventory,
  catalog: Catalog,
  lookups: Lookups,
): Promise<void> {
  let targets = indexTargets(blocks, objects, new Map(), catalog);
  const hasLooseId = ({ object, config }: ResourceBlock) =>
    Object.entries(object.type.resource.attributes).some(
      ([name, { type }]) => holdsIds(type) && [config[name]].flat().some((id) => id && !targets.withId(String(id))),
    );
  if (blocks.some(hasLooseId)) targets = indexTargets(blocks, objects, await lookups.all(), catalog);

  const { tenantId } = inventory.tenant.api.connection;
  const tenant = new Variable("", "The tenant that policies name. Change it for a copy in another.", tenantId, false);
  tenant.name = "tenant_id";
  writeExpressions(blocks, targets, tenant);
  await addDependencies(blocks, inventory.limitedTo(new Set(blocks.map(({ object }) => object.type.name))));
  await giveLabels(blocks, targets, inventory.tenant, catalog);
}
