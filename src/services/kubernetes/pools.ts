// What a cluster's initial pool and its further pools share.

import * as v from "valibot";
import { asSentence } from "../../api/redact";
import { flag } from "../../api/shapes";
import {
  allTimeouts,
  computed,
  defaulted,
  entity,
  identifier,
  notEmpty,
  nullableString,
  number,
  type ObjectHandle,
  optionalComputed,
  parentId,
  type Report,
  required,
  strictTags,
  string,
  timestamps,
  wholeNumber,
} from "../../engine";
import { offeredFlavors } from "./catalogs";
import { checkEffect, isDnsLabel, labels, taintsWith } from "./node-labels";
import { failureAttributes, reasonOf, statusesWith, whileClusterIsBusy } from "./status";

export const checkPoolName = (name: string) =>
  isDnsLabel(name) && name.length <= 18
    ? undefined
    : `${JSON.stringify(name)} is no pool name: 1 to 18 lower-case letters, digits and -, with no - at either end.`;

export const nodeAttributes = {
  id: identifier("ID of the pool."),
  flavor_id: required(string, "Size of each node. Use an `id` from the data source `frostmoln_kubernetes_flavors`.", {
    replace: "a pool's nodes cannot be resized",
    check: notEmpty,
    references: offeredFlavors,
  }),
  node_count: defaulted(number, 1, "Number of nodes, from 1 to 100.", { check: wholeNumber(1, 100) }),
  labels,
  status: computed(nullableString, "Status, which is `active` once the pool is ready."),
  ...failureAttributes,
  kubernetes_version: computed(nullableString, "The oldest Kubernetes version that any of the pool's nodes runs."),
};

export const poolDeclaration = {
  noun: "node pool",
  doc: "An additional pool of nodes in a Kubernetes cluster.",
  path: "/kubernetes-clusters/{cluster_id}/node-pools",
  list: { key: "nodePools" },
  updateMethod: "PATCH",
  operations: "ignored",
  extra: v.object({ isInitial: flag }),
  tags: strictTags,
  timeouts: allTimeouts("30m"),
  statuses: statusesWith("active"),
  retries: [whileClusterIsBusy],
  attributes: {
    ...nodeAttributes,
    cluster_id: parentId(
      "frostmoln_kubernetes_cluster",
      "Cluster that the pool belongs to.",
      "a pool cannot move to another cluster",
    ),
    name: optionalComputed(string, "Name of the pool, unique in its cluster. If not set, the platform generates one.", {
      replace: "a pool cannot be renamed",
      check: checkPoolName,
    }),
    taints: taintsWith("Effect of the taint: `NoSchedule`, `PreferNoSchedule` or `NoExecute`.", checkEffect),
    ...timestamps,
  },
} as const;

/** Reads any pool, the initial one included. */
export const anyPool = entity(poolDeclaration);

export function scalePool<X>(pool: ObjectHandle<typeof poolDeclaration.attributes, X>, from: number, to: number) {
  return pool.change({
    what: `the pool to have ${to} nodes`,
    send: { method: "POST", path: `${pool.path}/scale`, body: { nodeCount: to }, repeatable: true },
    hasBegun: ({ status, shown }) => status !== "active" || shown.node_count !== from,
    isDone: ({ status, shown }) => status === "active" && shown.node_count === to,
    failure: (found) =>
      ["active", "error"].includes(found.status ?? "") &&
      asSentence(
        `Scaling the pool ${found.id} ended with ${found.shown.node_count} nodes and the status ${[found.status, reasonOf(found)].filter(Boolean).join(": ")}`,
      ),
  });
}

/** `count` is what state holds for a pool whose configuration names none. */
export function warnOfDefaultCount(name: string | null, count: number, { warn }: Pick<Report<unknown>, "warn">): void {
  if (count <= 1) return;
  warn(
    `This plan shrinks the node pool "${name}" from ${count} nodes to 1`,
    `node_count is not set, and its default is 1. To keep the nodes, set node_count = ${count}.`,
  );
}
