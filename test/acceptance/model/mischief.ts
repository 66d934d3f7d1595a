// The random steps of the model test. Each list is drawn from with the test's seeded generator.
import fc from "fast-check";
import { DEBIAN, UBUNTU } from "../../support/cloud";

export const newCell = () => ({
  label: "twin",
  machine: true,
  flavor: "gp1.small",
  image: UBUNTU,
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

const passing = [
  { kind: "reset" },
  { kind: "status", status: 500 },
  { kind: "html", status: 502 },
  { kind: "rateLimit", retryAfter: null },
];

const onWrites = fc.constantFrom(
  ...passing,
  ...passing.slice(0, 3).map((fault) => ({ ...fault, afterEffect: true })),
  { kind: "html", status: 200 },
  { kind: "html", status: 200, afterEffect: true },
  { kind: "status", status: 403 },
  { kind: "routing404" },
  { kind: "failOperation" },
  { kind: "failOperation", leaveBehind: true },
  { kind: "cancelOperation" },
  { kind: "cancelOperation", afterEffect: true },
  { kind: "holdOperation" },
  { kind: "holdOperation", afterEffect: true },
  { kind: "omitResourceId" },
);

const onWaits = fc.constantFrom(
  ...passing,
  { kind: "routing404" },
  { kind: "status", status: 403 },
  { kind: "html", status: 200 },
);

/** `spread` is about how many writes an apply makes, so that the faults fall all over it. */
export function faults(spread) {
  const placed = (fault, place, most) =>
    fc.tuple(fault, fc.nat(Math.ceil(most))).map(([kind, skip]) => ({ ...kind, ...place, skip }));
  return fc
    .oneof(
      { weight: 6, arbitrary: placed(onWrites, { method: "POST" }, spread / 2) },
      // A failed delete or update that leaves a broken object is the platform's to mend, not a client's.
      ...["DELETE", "PUT", "PATCH"].map((method) =>
        placed(
          onWrites.filter((fault) => !fault.leaveBehind),
          { method },
          spread / 4,
        ),
      ),
      { weight: 2, arbitrary: placed(onWaits, { path: "/operations/" }, spread) },
      { weight: 2, arbitrary: placed(fc.constantFrom(...passing), { method: "GET" }, spread * 4) },
    )
    .map((fault) => (fault.leaveBehind ? { ...fault, path: "/(instances|vpcs|subnets|volumes|snapshots)$" } : fault));
}
