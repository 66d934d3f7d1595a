import * as v from "valibot";
import { mask } from "../../api/redact";
import { textOrNull } from "../../api/shapes";
import {
  checkId,
  computed,
  createdAt,
  defaulted,
  entity,
  identifier,
  idType,
  lookupOf,
  notEmpty,
  nullable,
  nullableString,
  number,
  offeredIn,
  oneOf,
  optional,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
} from "../../engine";
import { attachedPolicyId, isSet, updatedAt } from "./common";
import { flavors } from "./flavors";

const replace = "the platform cannot change that on an existing gateway";

const reported = {
  version: computed(string, "Version of the gateway's software, which the platform chooses."),
  status: computed(string, "Status, such as `creating` or `running`."),
  public_ip: computed(string, "Address that clients connect to."),
  private_ip: computed(string, "Address that the gateway connects to backends from."),
  vpc_cidr: computed(string, "Address range that backends must be in."),
  config_status: computed(
    string,
    "State of the latest config apply: `pending`, `applying`, `applied`, `failed` or `unknown`.",
  ),
  config_detail: computed(string, "Why the last config apply failed."),
  waf_policy_id: attachedPolicyId,
  updated_at: updatedAt,
};

export const applicationGateway = entity({
  noun: "application gateway",
  doc: "A managed reverse proxy with a public address, TLS termination and a web application firewall (WAF).",
  notes: `A gateway changes in two stages. Listeners, routes, pools, backends and certificates are stored at once, and a config apply then puts them in use. A refresh warns while something stored is not in use.

With \`apply_gateway_changes = true\` on the provider, each of those resources runs the config apply itself, as [the guide to rolling machines](../guides/rolling-machines.md#a-gateway-with-no-triggers) describes and \`examples/estate\` shows. To choose the moment, use \`frostmoln_appgw_config_apply\`, as \`examples/application-gateway\` does.

Its public address needs the VPC's internet gateway, which the platform adds if there is none. If your \`frostmoln_gateway\` has a \`public_ip_id\`, add it to \`depends_on\`, so that it is created first.`,
  path: "/application-gateways",
  list: { key: "gateways" },
  updateMethod: "PATCH",
  tags: strictTags,
  timeouts: { create: "30m", update: "30m", delete: "15m" },
  statuses: { ready: ["running"], failed: ["error"], deleted: ["deleted"] },
  extra: v.object({ deletedAt: textOrNull, configAppliedAt: textOrNull }),
  attributes: {
    id: identifier("ID of the gateway."),
    name: required(string, "Name of the gateway. It need not be unique.", { check: notEmpty }),
    flavor_id: required(string, "Size of the gateway. Use an `id` from the data source `frostmoln_appgw_flavors`.", {
      replace,
      check: notEmpty,
      references: offeredIn("flavor", flavors, ({ id }) => id),
    }),
    vpc_id: parentId("frostmoln_vpc", "VPC that the gateway and its backends are in.", replace),
    subnet_id: parentId("frostmoln_subnet", "Subnet that the gateway runs in.", replace),
    public_ip_mode: defaulted(
      string,
      "allocated",
      "Where the public address comes from. With `allocated`, the platform allocates one, and releases it with the gateway. With `selected`, the gateway uses `public_ip_id`, which you keep when the gateway is destroyed.",
      { replace, check: oneOf(["allocated", "selected"]) },
    ),
    public_ip_id: optional(idType, "Your own public IP, if `public_ip_mode` is `selected`.", {
      replace,
      check: checkId,
      references: "frostmoln_public_ip",
    }),
    config_generation: computed(number, "Version of the stored configuration, which increases with each change."),
    config_revision: computed(
      nullable(number),
      "The `config_generation` that the gateway runs. Null before the first config apply.",
    ),
    ...reported,
    created_at: createdAt,
  },
  validate({ public_ip_mode: mode, public_ip_id }, { error }) {
    if (mode === "selected" && public_ip_id === null) {
      error("public_ip_id is missing", 'The mode "selected" needs the ID of a public IP.', "public_ip_mode");
    }
    if ((mode ?? "allocated") === "allocated" && isSet(public_ip_id)) {
      error("public_ip_id would not be used", 'Set public_ip_mode = "selected", or remove it.', "public_ip_id");
    }
  },
  loses: ({ public_ip_mode, public_ip }) =>
    `${public_ip_mode === "selected" ? "" : `its public address ${public_ip}, `}its listeners, routes, pools and certificates, and the history of its WAF policies`,

  // A deleted gateway may show it by deletedAt alone.
  judge: ({ extra }) => extra.deletedAt !== null && "gone",
  observe: ({ shown: { config_detail } }, _, { api }) => ({
    config_detail: config_detail && mask(config_detail, api.connection.secrets()),
  }),
});

/** Here, a string that the reply lacks is null. */
const reportedOrNull = Object.fromEntries(
  Object.entries(reported).map(([name, { type, doc }]) => [
    name,
    computed(nullable(type), doc.replace('`""`', "null")),
  ]),
);

export const applicationGatewayLookup = lookupOf(applicationGateway, {
  doc: "Finds an application gateway by its ID or its name.",
  by: ["id", "name"],
  emptyTags: true,
  attributes: {
    ...reportedOrNull,
    id: optionalComputed(idType, "ID of the gateway. Set this or `name`.", { check: checkId }),
    tenant_id: computed(nullable(idType), "ID of the tenant that owns the gateway."),
    applied_waf_version: computed(nullable(number), "Version of the WAF policy that is in use."),
    config_applied_at: computed(nullableString, "Time of the last config apply that succeeded."),
  },
});
