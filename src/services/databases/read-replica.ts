import {
  allTimeouts,
  bool,
  computed,
  entity,
  identifier,
  NO_CATALOG,
  notEmpty,
  nullableNonZero,
  nullableString,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
} from "../../engine";
import { managedAttributes, whileBusy } from "../managed/shared";
import { childOf } from "./children";
import { databasePath, MYSQL, POSTGRES, type Software } from "./software";

const replace = "the platform cannot edit a replica";

function replicaOf(software: Software) {
  const declaration = childOf(software, "read_replica", "replicas");
  const { port, private_ip, status } = managedAttributes;
  const attributes = {
    id: identifier("ID of the replica."),
    instance_id: parentId(
      `${software.prefix}_instance`,
      "Primary instance to replicate.",
      "a replica belongs to its primary",
      {
        read: "primaryId",
      },
    ),
    name: required(string, "Name of the replica.", { replace, check: notEmpty }),
    flavor_id: optionalComputed(nullableString, "Size of the server. Defaults to the primary's flavor.", {
      replace,
      references: NO_CATALOG,
    }),
    ...{ port, private_ip, status },
    replication_lag_bytes: computed(
      nullableNonZero,
      "How far the replica is behind the primary, in bytes. Null if it is not behind.",
    ),
    require_tls: computed(bool, "Whether the replica refuses connections without TLS. This follows the primary."),
    tls_enabled: computed(bool, "Whether the replica accepts TLS connections."),
    hostname: computed(nullableString, "Host name in the VPC's DNS, which the replica's TLS certificate is valid for."),
  };
  return entity({
    ...declaration,
    noun: `${software.title} read replica`,
    doc: `A read-only replica of a ${software.title} instance. It can also be imported by its ID alone.`,
    notes:
      "A new replica copies the whole primary, which can take hours. The primary's storage can only grow while all its replicas are running.",
    path: "/databases/{instance_id}/replicas",
    list: { key: "replicas", use: "search" },
    updateMethod: "PATCH",
    operations: "nameTheObject",
    tags: strictTags,
    timeouts: { ...allTimeouts("15m"), create: "3h30m" },
    statuses: { ready: ["running"], failed: ["error", "failed"], deleted: ["deleted"] },
    retries: [
      whileBusy<typeof attributes>("POST", ({ instance_id }) => databasePath(instance_id)),
      // The only conflict is a primary that is resizing.
      { method: "DELETE", status: 409 },
    ],
    loses: "its address, and it serves no reads until it has copied the primary again",
    attributes,
  });
}

export const postgresReadReplica = replicaOf(POSTGRES);
export const mysqlReadReplica = replicaOf(MYSQL);
