import * as v from "valibot";
import type { Handler } from "../../http/call";
import { type Kind, kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { cacheNamespace, caches } from "./caches";
import { checkRoom, ENDPOINT, namespaceOf, realTags, registries, requireRegistry, retag, tagFields } from "./registry";
import { settings } from "./settings";

/** Its ID is a whole number, kept as decimal text. */
interface Credential extends Stored {
  capability: string;
  secret: string;
}

const credentials = store<Credential>({ noun: "registry credential" });

const served = kind(credentials, {
  name: "registryCredentials",
  path: "/registry/credentials",
  wire: (credential, _spell, tenant) => ({
    id: credential.id,
    username: `robot$${namespaceOf(tenant)}+${credential.id}`,
    name: credential.name,
    capability: credential.capability,
    disabled: registries.find(tenant, "")?.suspended ?? false,
    endpoint: ENDPOINT,
    namespaces: [namespaceOf(tenant), ...caches.all(tenant).map((cache) => cacheNamespace(tenant, cache))],
    createdAt: credential.createdAt,
    ...tagFields(credential, tenant),
  }),
  tagRules: strictTags,
  guard: requireRegistry,
  create: {
    body: v.object({
      name: v.pipe(requiredText, v.maxLength(128)),
      capability: v.picklist(["pull", "push"]),
      tags: optionalTags,
    }),
    make({ name, capability }, { tenant, tags }) {
      checkRoom(tenant.settings.quota.registryCredentials, credentials.count(tenant), "credentials");
      const record = newRecord(tenant, "active", { name, tags });
      const base = settings.of(tenant).registryLargeCredentialIds ? 2n ** 62n : 0n;
      const id = base + BigInt(tenant.serial * 1_000_000 + record.position);
      return { ...record, id: String(id), capability, secret: `mock-registry-secret-${record.id}` };
    },
    reply: (shown, { secret }, { tenant }) => (settings.of(tenant).registryOmitsSecret ? shown : { ...shown, secret }),
  },
  list: { key: "data", paging: "none" },
  update: retag,
  delete: {},
  control: {
    seedDefaults: { name: "seeded", capability: "pull" },
    hidden: (credential) => ({ ...realTags(credential), secret: credential.secret }),
    sharedFields: ["createdAt", "tags"],
  },
});

/** The API writes the ID as a 64-bit integer, which JSON.stringify cannot do. */
function withIntegerIds(handle: Handler): Handler {
  return (call) => {
    const reply = handle(call);
    if (typeof reply.body !== "string") return reply;
    return { ...reply, body: reply.body.replace(/"id":"(\d+)"(?=,"username":"robot\$)/g, '"id":$1') };
  };
}

export const credentialKind: Kind = {
  ...served,
  routes: served.routes.map(([route, handle]) => [route, withIntegerIds(handle)]),
};
