// The random steps of the model test. Each list is drawn from with the test's seeded generator.
import fc from "fast-check";
import { FALSE_404, LEFT_BROKEN, ON_OPERATIONS, ON_READS, ON_WRITES, PASSING } from "../../soak/mischief";
import { DEBIAN, UBUNTU } from "../../support/cloud";

export const newCell = () => ({
  label: "twin",
  machine: true,
  flavor: "gp1.small",
  image: UBUNTU,
  user_data: null,
  port: 20,
  size: 1,
  more_groups: [],
  tags: { a: "1" },
});

export const edits = (spareGroupId) =>
  fc.oneof(
    fc.record({ label: fc.constantFrom("twin", "other", "third") }),
    fc.record({ machine: fc.boolean() }),
    fc.record({ flavor: fc.constantFrom("gp1.small", "gp1.medium", "gp1.large") }),
    fc.record({ image: fc.constantFrom(UBUNTU, DEBIAN) }),
    fc.record({ port: fc.integer({ min: 20, max: 40 }) }),
    fc.record({ more_groups: fc.constantFrom([], [spareGroupId]) }),
    fc.record({ tags: fc.dictionary(fc.constantFrom("a", "b"), fc.constantFrom("1", "2")) }),
    fc.constant("grow"),
    { weight: 2, arbitrary: fc.constant("remove") },
  );

/** A kind of object, and the patch to make in one of them. With no patch it is deleted. */
export const outsideChanges = fc.constantFrom(
  ...["instances", "securityGroupRules", "sshKeys", "routes", "snapshots", "publicIps"].map((kind) => [kind]),
  ...["instances", "vpcs", "volumes", "securityGroups"].map((kind) => [kind, { name: "meddled" }]),
  ...["instances", "subnets", "publicIps"].map((kind) => [kind, { addTags: { outside: "yes" } }]),
  ["instances", { flavorId: "co1.large" }],
  ["instances", { securityGroupIds: [] }],
  ["volumes", { instanceId: null }],
  ["publicIps", { instanceId: null }],
);

/** The creates of objects that stand on nothing that Terraform may delete from under them. */
export const TOP_LEVEL = /\/(instances|vpcs|volumes|security-groups|public-ips)$/;
const LISTS = "/(instances|vpcs|subnets|volumes|snapshots|security-groups|public-ips|sshkeys|gateways)$";

const placed = (kinds, place, most) =>
  fc.tuple(fc.constantFrom(...kinds), fc.nat(Math.ceil(most))).map(([kind, skip]) => ({ ...kind, ...place, skip }));

/** `spread` is about how many writes an apply makes, so that the faults fall all over it. */
export function faults(spread) {
  const onWrites = [...ON_WRITES, ...ON_OPERATIONS];
  const onLists = [{ kind: "cutList" }, { kind: "status", status: 403 }];
  return fc.oneof(
    { weight: 10, arbitrary: placed(onWrites, { method: "POST" }, spread / 2) },
    placed([LEFT_BROKEN], { method: "POST", path: LISTS }, spread / 4),
    ...["DELETE", "PUT", "PATCH"].map((method) => ({ weight: 2, arbitrary: placed(onWrites, { method }, spread / 4) })),
    { weight: 4, arbitrary: placed(ON_READS, { path: "/operations/" }, spread) },
    { weight: 4, arbitrary: placed(PASSING, { method: "GET" }, spread * 4) },
    { weight: 3, arbitrary: placed(onLists, { method: "GET", path: LISTS }, spread / 2) },
  );
}

/** Two false answers that agree are proof enough, so a round gets only one. */
export const false404 = (spread) =>
  fc.oneof(...["GET", "DELETE"].map((method) => placed([FALSE_404], { method, path: "/[a-z]+_\\w{22}$" }, spread / 4)));

/** How each round runs its apply. The lengths differ, so a long soak meets every combination. */
export function styleOf(round) {
  const from = (...choices) => choices[round % choices.length];
  return {
    signal: from("SIGTERM", "SIGKILL", undefined, "SIGINT", undefined),
    way: from("saved plan", "plain", "no refresh"),
    createsFirst: from(false, false, true, false),
    lag: from(0, 300, 0, 0, 1000, 0, 0),
    isQuotaFull: from(false, false, true, false, false, false, false, false, false, false, false),
  };
}
