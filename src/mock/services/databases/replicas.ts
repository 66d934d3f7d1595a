import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byTag, kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { conflict, invalidInput, optionalText, requiredText } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { optionalTags, strictTags } from "../../platform/tags";
import { shownTags } from "../../platform/wire";
import { hostname, labelOf, startUp, statusOf } from "../managed/shared";
import { addPort, ports } from "../network/shared";
import { OFFER } from "./catalog";
import { idIn202 } from "./create";
import { checkIdle, databases, portNumber, type Replica, replicas } from "./records";

replicas.onRemove((tenant, { port }) => ports.remove(tenant, port));

// Nothing shows that the platform gives a replica's createdAt, so the mock does not.
const replicaWire: Wire<Replica> = (replica, spell, tenant) => {
  const { parent: primary, name } = replica;
  const isUp = replica.status !== "creating";
  const place = { label: labelOf(name), subnet: primary.subnet };
  return {
    id: replicas.spell(spell, replica),
    primaryId: databases.spell(spell, primary),
    name,
    flavorId: replica.flavorId,
    status: statusOf(replica),
    privateIp: isUp ? replica.port.address : undefined,
    port: portNumber(primary),
    replicationLagBytes: replica.replicationLagBytes || undefined,
    requireTls: primary.requireTls,
    tlsEnabled: primary.tlsEnabled,
    hostname: isUp && primary.tlsEnabled ? hostname(tenant, place, "db") : undefined,
    tags: shownTags(replica),
  };
};

export const replicaKind = kind(replicas, {
  name: "databaseReplicas",
  path: "/databases/:database/replicas",
  wire: replicaWire,
  tagRules: strictTags,
  badBody: invalidInput,
  create: {
    mode: "operation",
    body: v.object({ name: requiredText, flavorId: optionalText, tags: optionalTags }),
    make({ name, flavorId }, { tenant, parent, tags, call }) {
      if (flavorId && !OFFER.flavors.includes(flavorId)) throw invalidInput(`flavorId ${flavorId} is not offered`);
      if (call) checkIdle(tenant, parent);
      return {
        ...newRecord(tenant, "creating", { name, tags }),
        parent,
        flavorId: flavorId ?? parent.flavorId,
        port: addPort(tenant, { subnet: parent.subnet }),
        replicationLagBytes: 0,
        hasDataVolume: true,
      };
    },
    reply: idIn202,
    done: startUp,
  },
  list: { key: "replicas", filters: { tag: byTag } },
  update: { method: "PATCH", body: v.strictObject({ tags: optionalTags }) },
  delete: {
    mode: "status",
    busy: ["deleting"],
    check({ parent }) {
      if (statusOf(parent) === "resizing") throw conflict("the primary is being resized");
    },
  },
  control: {
    parentField: "instanceId",
    hidden: ({ createdAt }) => ({ createdAt }),
    seedDefaults: { name: "seeded" },
    seed: { body: v.object({}), apply: (replica) => Object.assign(replica, { status: "running" }) },
    patch: {
      body: v.object({ replicationLagBytes: v.optional(count), hasDataVolume: v.optional(v.boolean()) }),
      apply: (replica, fields) => Object.assign(replica, fields),
    },
  },
});
