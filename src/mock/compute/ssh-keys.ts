import { createHash } from "node:crypto";
import * as v from "valibot";
import { list, noContent, type Routes, show, type Wire } from "../http/call";
import type { SshKey } from "../platform/records";
import { conflict, parse, requiredText } from "../platform/refusal";
import { gatewayAndKeyTags, optionalTags } from "../platform/tags";
import { amend, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";

export const sshKeySchema = v.object({
  name: requiredText,
  publicKey: v.pipe(v.string(), v.trim(), v.nonEmpty("is required")),
  tags: optionalTags,
});

export const sshKeyWire: Wire<SshKey> = (key) => {
  const blob = Buffer.from(key.publicKey.split(/\s+/)[1] ?? key.publicKey, "base64");
  return omitEmpty({
    id: key.id,
    name: key.name,
    publicKey: key.publicKey,
    fingerprint: `SHA256:${createHash("sha256").update(blob).digest("base64").replace(/=+$/, "")}`,
    tags: shownTags(key),
    createdAt: key.createdAt,
  });
};

export function createSshKey(tenant: Tenant, { name, publicKey, tags }: v.InferOutput<typeof sshKeySchema>): SshKey {
  if (tenant.sshKeys.has(name)) throw conflict(`an SSH key named ${name} already exists`);
  const key = {
    ...newRecord(tenant, "active", { name, tags: initialTags(tenant, gatewayAndKeyTags, tags) }),
    publicKey,
  };
  tenant.sshKeys.set(name, key);
  return key;
}

export const sshKeyRoutes: Routes = {
  "POST /sshkeys": (call) => show(call, createSshKey(call.tenant, parse(sshKeySchema, call.body)), sshKeyWire, 201),
  "GET /sshkeys": (call) => list(call, "sshKeys", call.tenant.sshKeys.values(), sshKeyWire),
  "GET /sshkeys/:id": (call) => show(call, call.tenant.sshKeys.require(call.id), sshKeyWire),
  "PATCH /sshkeys/:id": (call) => {
    const key = call.tenant.sshKeys.require(call.id);
    amend(call.tenant, key, gatewayAndKeyTags, parse(v.object({ tags: optionalTags }), call.body));
    return show(call, key, sshKeyWire);
  },
  "DELETE /sshkeys/:id": ({ tenant, id }) => {
    tenant.sshKeys.delete(tenant.sshKeys.require(id).name);
    return noContent();
  },
};
