// The order in which Terraform makes the blocks. It must have no circle.

import type { Tenant } from "../engine";
import { groupBy } from "../runtime/group-by";
import { sortedBy } from "./collections";
import type { ResourceBlock } from "./resource-block";

/** Everything that is made before any of these. */
function madeBefore(blocks: Iterable<ResourceBlock>): Set<ResourceBlock> {
  const earlier = new Set<ResourceBlock>();
  const addFrom = ({ refersTo, dependsOn }: ResourceBlock) => {
    for (const other of [...refersTo, ...dependsOn]) earlier.add(other);
  };
  for (const block of blocks) addFrom(block);
  for (const block of earlier) addFrom(block);
  return earlier;
}

export const canFollow = (block: ResourceBlock, earlier: ResourceBlock): boolean =>
  block !== earlier && !madeBefore([earlier]).has(block);

/** The blocks that refer to no other, then those that refer only to these, and so on. */
export function levelsOf(blocks: readonly ResourceBlock[]): ResourceBlock[][] {
  const depths = new Map<ResourceBlock, number>();
  function depthOf(block: ResourceBlock): number {
    const depth = depths.get(block) ?? Math.max(-1, ...[...block.refersTo].map(depthOf)) + 1;
    depths.set(block, depth);
    return depth;
  }
  return [...groupBy(sortedBy(blocks, depthOf), depthOf).values()];
}

/** Adds the `depends_on` that the types ask for, unless references give that order already. */
export async function addDependencies(blocks: readonly ResourceBlock[], exported: Tenant): Promise<void> {
  const blockOf = new Map(blocks.map((block) => [block.object, block]));
  for (const block of blocks) {
    const objects = (await block.rules.after?.(block.object, exported)) ?? [];
    const wanted = objects.flatMap((object) => blockOf.get(object) ?? []).filter((other) => canFollow(block, other));
    if (wanted.length === 0) continue;
    const implied = madeBefore([block, ...wanted]);
    for (const other of wanted) if (!implied.has(other)) block.dependsOn.add(other);
  }
}
