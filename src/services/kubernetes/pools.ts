// What a cluster's initial pool and its further pools share.
import * as v from "valibot";
import { briefly } from "../../api/poll";
import { flag } from "../../api/shapes";
import {
  allTimeouts,
  computed,
  createdAt,
  defaulted,
  entity,
  identifier,
  nullableString,
  number,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
  updatedAt,
  type Writing,
  wholeNumber,
} from "../../engine";
import { withRefusalRules } from "../../engine/refusals";
import { openTarget } from "../../engine/target";
import type { Report, Schema } from "../../framework";
import { verifyFlavor } from "./catalogs";
import { checkEffect, isDnsLabel, labels, taintsWith } from "./node-labels";
import { failureAttributes, statusesWith, whileClusterIsBusy } from "./status";

export const checkPoolName = (name: string) =>
  isDnsLabel(name) && name.length <= 18
    ? undefined
    : `${JSON.stringify(name)} is no pool name: 1 to 18 lower-case letters, digits and -, with no - at either end.`;

export const nodeAttributes = {
  id: identifier("ID of the pool."),
  flavor_id: required(string, "Size of each node, from `frostmoln_kubernetes_flavors`.", {
    replace: "a pool's nodes cannot be resized",
    verify: verifyFlavor,
  }),
  node_count: defaulted(number, 1, "Number of nodes, from 1 to 100.", { check: wholeNumber(1, 100) }),
  labels,
  status: computed(nullableString, "`active` once it is ready."),
  ...failureAttributes,
  kubernetes_version: computed(nullableString, "The oldest version that any of its nodes runs."),
};

export const poolDeclaration = {
  noun: "node pool",
  doc: "More nodes for a Kubernetes cluster, beside its initial pool.",
  version: 1,
  route: {
    path: "/kubernetes-clusters/{cluster_id}/node-pools",
    list: { key: "nodePools" },
    update: "PATCH",
    ignoreOperations: true,
  } as const,
  extra: v.object({ isInitial: flag }),
  tags: strictTags,
  timeouts: allTimeouts("30m"),
  statuses: statusesWith("active"),
  attributes: {
    ...nodeAttributes,
    cluster_id: parentId("ID of the cluster.", "a pool cannot move to another cluster"),
    name: optionalComputed(string, "Name of the pool, unique in its cluster. By default the platform makes one up.", {
      replace: "a pool cannot be renamed",
      check: checkPoolName,
    }),
    taints: taintsWith("`NoSchedule`, `PreferNoSchedule` or `NoExecute`.", checkEffect),
    created_at: createdAt,
    updated_at: updatedAt,
  },
};

/** Reads any pool, the initial one included. */
export const anyPool = entity(poolDeclaration);

export function openPool(writing: Writing<Schema>, clusterId: string, id: string) {
  const known = { cluster_id: clusterId };
  const rules = { timeouts: poolDeclaration.timeouts, retryable: [whileClusterIsBusy<Schema>(() => [clusterId, id])] };
  return openTarget(anyPool.type, known, id, {
    ...writing,
    api: withRefusalRules(writing.api, rules, known, writing.limit),
  });
}

type Scalable = Pick<ReturnType<typeof openPool>, "path" | "api"> & {
  waitFor(
    what: string,
    test: (pool: { status: string | null; shown: { node_count?: unknown } }) => boolean,
  ): Promise<unknown>;
  awaitReady(): Promise<unknown>;
};

export async function scalePool(pool: Scalable, from: number, to: number): Promise<void> {
  await pool.api.send({ method: "POST", path: `${pool.path}/scale`, body: { nodeCount: to }, repeatable: true });
  // A read that lags still shows the pool as active at its old size.
  const lagEnds = performance.now() + briefly().ms;
  await pool.waitFor(
    "the pool to start scaling",
    ({ status, shown }) => status !== "active" || shown.node_count !== from || performance.now() > lagEnds,
  );
  await pool.awaitReady();
}

/** `count` is what state holds for a pool whose configuration names none. */
export function warnOfDefaultCount(name: string | null, count: number, { warn }: Pick<Report<unknown>, "warn">): void {
  if (count <= 1) return;
  warn(
    `This plan shrinks the node pool "${name}" from ${count} nodes to 1`,
    `node_count is not set, and its default is 1. To keep the nodes, set node_count = ${count}.`,
  );
}
