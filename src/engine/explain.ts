import { ApiError } from "../api/api-error";
import { Failure, type Schema, type Stored } from "../framework";
import type { AnyObjectType, ApiObject, Shared } from "./object-type";

/** Request fields whose attribute is not just the same words in snake case. */
const ATTRIBUTE_OF_FIELD = new Map(
  Object.entries({
    availabilityZone: "zone",
    cidrBlock: "cidr",
    device: "device_path",
    dnsNameservers: "dns_servers",
    metadata: "tags",
    newSizeGb: "size_gb",
    remoteIpPrefix: "remote_cidr",
    securityGroupIds: "security_groups",
    size: "size_gb",
    sourceSnapshotId: "snapshot_id",
    sshKeyIds: "ssh_key_names",
  }),
);

/** Such as `instance "web"`. */
export function labelOf({ noun }: AnyObjectType, known: Stored<Shared>): string {
  const name = "name" in known && typeof known.name === "string" ? known.name : known.id;
  return name ? `${noun} ${JSON.stringify(name)}` : noun;
}

/** Turns the API's error into one that names the object, the attribute at fault and the next step. */
export function explain(error: unknown, verb: string, type: AnyObjectType, known: Stored<Shared>): unknown {
  if (!(error instanceof ApiError)) return error;
  const blamed = verb === "create" || verb === "update" ? blame(error, type.attributes, known) : undefined;
  // A failed operation may have its code only within its text.
  const advice = Object.entries(type.advice?.(verb, known) ?? {}).find(
    ([key]) => key === error.facts.code || key === blamed || error.message.includes(key),
  );
  const detail = [error.message, blamed && `The argument at fault is ${blamed}.`, advice?.[1]];
  return new Failure(`Cannot ${verb} ${labelOf(type, known)}`, detail.filter(Boolean).join("\n\n"), blamed);
}

function blame({ facts, message }: ApiError, schema: Schema, known: object): string | undefined {
  const field = facts.field?.replace(/[.[].*/s, "");
  if (field) {
    const name = ATTRIBUTE_OF_FIELD.get(field) ?? field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    if (Object.hasOwn(schema, name)) return name;
  }
  if (facts.outcomeUnknown || facts.retryable) return undefined;
  // A failed operation names no field, but it tends to quote the value that it objects to.
  const words = new Set(
    (message.split(/ \(HTTP |\n/)[0] ?? "").split(/[\s"',;()]+/).map((word) => word.replace(/[.:]$/, "")),
  );
  const quoted = Object.entries(known).filter(
    ([name, value]) =>
      !["id", "name"].includes(name) &&
      schema[name]?.mode !== "computed" &&
      [value].flat().some((one) => words.has(one)),
  );
  return quoted.length === 1 ? quoted[0]?.[0] : undefined;
}

/** Lists objects that may be the user's, each with the command that brings it into state. */
export function importAdvice(
  type: AnyObjectType,
  typeName: string,
  known: object,
  objects: readonly ApiObject[],
): string {
  const lines = objects.map(({ id, status, createdAt }) => {
    const parts = new Map(Object.entries({ ...known, id }));
    const importId = type.identity?.map((name) => parts.get(name)).join("/") ?? id;
    const facts = [status, createdAt && `created ${createdAt}`].filter(Boolean).join(", ");
    return `  terraform import ${typeName}.NAME ${shellWord(importId)}${facts && `  # ${facts}`}`;
  });
  return lines.join("\n");
}

const shellWord = (text: string) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
