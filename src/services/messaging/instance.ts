import * as v from "valibot";
import { flag, numberOrZero } from "../../api/shapes";
import {
  bool,
  computed,
  defaulted,
  isKnown,
  lookupOf,
  nullable,
  nullableString,
  number,
  oneOf,
  optionalComputed,
  required,
  string,
  versionType,
} from "../../engine";
import {
  adminPasswordNote,
  allocatedBytes,
  changeSettings,
  fixedFlavor,
  managedAdvice,
  managedAttributes,
  managedService,
  portNumber,
  softwareVersion,
} from "../managed/shared";

const LAVINMQ = "lavinmq";
const software = { check: oneOf([LAVINMQ]), read: ["type", "engine"] } as const;

/** Replies have the port even where it is closed. */
const plainPort = (field: "port" | "managementPort", doc: string) =>
  computed(nullable(number), `${doc} Null if TLS is required.`, {
    read: v.pipe(
      v.object({ requireTls: flag, port: numberOrZero, managementPort: numberOrZero }),
      v.transform((reply) => (!reply.requireTls && reply[field]) || null),
    ),
  });

export const broker = managedService({
  noun: "messaging instance",
  doc: "A LavinMQ message broker that the platform runs in one of your subnets.",
  notes: `${adminPasswordNote} For applications, create a \`frostmoln_messaging_user\`.

The first part of \`hostname\` comes from the name that the instance is created with, and must be unique in the VPC. So \`create_before_destroy\` needs a new name.`,
  version: 2,
  path: "/messaging",
  software: LAVINMQ,
  loses: "all its messages, vhosts, users and permissions",
  attributes: {
    ...managedAttributes,
    type: defaulted(string, LAVINMQ, "The broker's software.", {
      ...software,
      replace: "the platform cannot switch a broker to other software",
    }),
    engine: defaulted(string, LAVINMQ, "The older name of `type`.", { ...software, local: true, deprecated: true }),
    version: optionalComputed(
      nullable(versionType),
      "LavinMQ version, such as `2.3`. If not set, the platform picks one.",
      {
        ...softwareVersion,
        // State without a version shows no change.
        replaceIf: (planned, prior) => Boolean(planned && prior),
        unchangeable: "for another version, create a new instance",
      },
    ),
    flavor_id: required(
      string,
      "Size of the server, such as `mq.gp1.small`. It also determines the storage, and cannot be changed.",
      fixedFlavor,
    ),
    persistence_mode: optionalComputed(
      string,
      "`persistent` keeps messages on disk, and `none` does not. A new instance defaults to `persistent`.",
      { absent: "persistent", check: oneOf(["persistent", "none"]) },
    ),
    size_bytes: allocatedBytes("flavor_id"),
    port: plainPort("port", "Port for AMQP without TLS."),
    management_port: plainPort("managementPort", "Port of the management interface without TLS."),
    amqps_port: portNumber("Port for AMQP with TLS."),
    tls_enabled: computed(bool, "Whether the instance accepts TLS connections."),
    public_name: computed(nullableString, "Public DNS name, if the instance has a public address."),
  },
  upgrade: (stored) => ({ ...stored, type: stored.type ?? stored.engine }),
  advice: () => ({
    ...managedAdvice,
    INSTANCE_DNS_NAME_TAKEN: {
      text: "Choose another name. An instance keeps the DNS name that it was made with, also after a rename, so create_before_destroy needs a new name too.",
      at: "name",
    },
  }),
  plan({ prior, planned, config, set, action, error, warn }) {
    if (prior) {
      if (prior.persistence_mode !== "persistent" || planned.persistence_mode !== "none" || action() === "replace")
        return;
      const detail = "persistence_mode becomes none. That loses its messages whenever the broker restarts.";
      return warn("This plan stops keeping messages on disk", detail, "persistence_mode");
    }
    if (config.persistence_mode === null) set({ persistence_mode: "persistent" });
    if (isKnown(planned.name) && !/[A-Za-z\d]/.test(planned.name))
      error("Invalid name", "It becomes a host name, so it needs at least one ASCII letter or digit.", "name");
  },
  create: (_, { request }) => ({ body: { typeVersion: "", ...request.body } }),
  update: (update) => changeSettings(update, ["name", "persistence_mode"]),
});

export const brokerLookup = lookupOf(broker, {
  doc: "Finds a messaging instance by its ID.",
  omit: ["size_bytes"],
  emptyTags: true,
  attributes: { engine: computed(string, "The older name of `type`.", { read: software.read, deprecated: true }) },
});
