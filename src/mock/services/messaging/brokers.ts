import * as v from "valibot";
import { kind } from "../../kind/kind";
import { invalidInput, Refusal } from "../../platform/refusal";
import { strictTags } from "../../platform/tags";
import { checkQuota } from "../../platform/tenant";
import * as managed from "../managed/shared";
import { brokers } from "./records";

const OFFER: managed.Offer = {
  versions: { lavinmq: ["2.3"] },
  flavors: ["mq.gp1.small", "mq.gp1.medium"],
  defaults: { type: "lavinmq", version: "2.3" },
};

const persistenceMode = v.picklist(["persistent", "none"]);

export const brokerKind = kind(brokers, {
  name: "messagingInstances",
  path: "/messaging",
  // The plain ports are given even where TLS is required and they are closed.
  wire: (broker, spell, tenant) =>
    managed.instanceWire(broker, spell, tenant, "mq", {
      id: brokers.spell(spell, broker),
      persistenceMode: broker.persistenceMode,
      port: 5672,
      managementPort: 15672,
      amqpsPort: broker.tlsEnabled ? 5671 : undefined,
      publicName: broker.publicName,
    }),
  tagRules: strictTags,
  badBody: invalidInput,
  create: {
    mode: "operation",
    body: v.object({ ...managed.instanceFields, persistenceMode: v.nullish(persistenceMode, "persistent") }),
    make: (input, context) =>
      managed.newInstance(OFFER, input, context, ({ label, subnet }) => {
        const { tenant } = context;
        if (!label) throw invalidInput("name must hold an ASCII letter or digit");
        if (brokers.all(tenant).some((other) => other.label === label && other.subnet.vpc === subnet.vpc)) {
          throw new Refusal(409, "INSTANCE_DNS_NAME_TAKEN", `another instance in this VPC has the DNS name ${label}`);
        }
        checkQuota(tenant, "messagingInstances", brokers.count(tenant) + 1);
        const sizeBytes = input.persistenceMode === "none" ? undefined : managed.sized(10).sizeBytes;
        return { persistenceMode: input.persistenceMode, sizeBytes, changesUnderWay: 0 };
      }),
    done: managed.startUp,
  },
  list: managed.instanceList,
  update: {
    method: "PUT",
    body: v.object({ ...managed.instanceUpdateFields, persistenceMode: v.nullish(persistenceMode) }),
    check: (broker, input) => managed.checkUpdate(broker, input),
    apply(broker, input) {
      broker.persistenceMode = input.persistenceMode ?? broker.persistenceMode;
    },
  },
  delete: { mode: "status", busy: ["deleting"] },
  control: {
    seedDefaults: { name: "seeded" },
    seed: {
      body: v.object({ beforeTls: managed.seedFields.beforeTls, beforeObjects: v.optional(v.boolean()) }),
      apply(broker, input) {
        managed.seedInstance(broker, input);
        broker.beforeObjects = input.beforeObjects;
      },
    },
    patch: {
      body: v.object({
        ...v.omit(v.object(managed.patchFields), ["storageGb"]).entries,
        persistenceMode: v.optional(persistenceMode),
        publicName: v.optional(v.string()),
        rotating: v.optional(v.boolean()),
        beforeObjects: v.optional(v.boolean()),
      }),
      apply: managed.patchInstance,
    },
  },
});
