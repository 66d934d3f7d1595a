import { createHash } from "node:crypto";
import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { conflict, optionalText, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { omitEmpty, shownTags } from "../../platform/wire";

interface SshKey extends Stored {
  publicKey: string;
}

export const sshKeys = store<SshKey>({ noun: "SSH key", key: "name" });

const sshKeySchema = v.object({
  name: requiredText,
  publicKey: v.pipe(v.string(), v.trim(), v.nonEmpty("is required")),
  tags: optionalTags,
});

const sshKeyWire: Wire<SshKey> = (key) => {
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

export const sshKeyKind = kind(sshKeys, {
  name: "sshKeys",
  path: "/sshkeys",
  wire: sshKeyWire,
  tagRules: strictTags,
  create: {
    body: sshKeySchema,
    make({ name, publicKey }, { tenant, tags }) {
      if (sshKeys.find(tenant, name)) throw conflict(`an SSH key named ${name} already exists`);
      return { ...newRecord(tenant, "active", { name, tags }), publicKey };
    },
  },
  list: { key: "sshKeys" },
  update: { method: "PATCH", body: v.object({ tags: optionalTags }) },
  delete: {},
  control: {
    sharedFields: ["createdAt", "tags"],
    patch: {
      body: v.object({ publicKey: optionalText }),
      apply(key, { publicKey }) {
        key.publicKey = publicKey ?? key.publicKey;
      },
    },
  },
});
