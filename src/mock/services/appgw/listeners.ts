import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { parseCidr } from "../../platform/addresses";
import { optionalText, Refusal, raise, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { checkLimit } from "./catalog";
import * as common from "./common";
import { badRequest, refuseIf, unsetOr } from "./common";
import { checkServesTcp, requirePool, routesTo } from "./pools";
import {
  certificates,
  type Gateway,
  gateways,
  healthChecks,
  type Listener,
  listeners,
  policies,
  pools,
} from "./records";

const APPLIANCE_PORT = 9000;

/** Not an alias such as UK, which the locale data also knows. */
const isCountry = (region: string) =>
  /^[A-Z]{2}$/.test(region) &&
  new Intl.Locale("en", { region }).region === region &&
  new Intl.DisplayNames("en", { type: "region", fallback: "none" }).of(region) !== undefined;

const cidrs = v.nullish(
  v.array(
    v.pipe(
      v.string(),
      v.check((text) => parseCidr(text) !== undefined, "is not a CIDR"),
    ),
  ),
);
const plainFields = {
  tlsMinVersion: v.nullish(v.picklist(["1.2", "1.3"])),
  tlsCipherProfile: v.nullish(v.picklist(["modern", "intermediate"])),
  redirectToHttps: v.nullish(v.boolean(), false),
  allowedCidrs: cidrs,
  deniedCidrs: cidrs,
  geoBlockMode: v.nullish(v.picklist(["off", "allow", "deny"]), "off"),
  geoCountries: v.nullish(v.array(v.pipe(v.string(), v.check(isCountry, "is not a country code"))), []),
  rateLimitRps: unsetOr(1, 1_000_000),
  rateLimitBurst: unsetOr(1, 1_000_000),
  maxConnections: unsetOr(1, 200_000),
};
const listenerSchema = v.object({
  name: requiredText,
  protocol: v.picklist(["http", "https", "tcp"]),
  port: common.portNumber,
  portRangeEnd: unsetOr(2, 65_535),
  backendPoolId: optionalText,
  defaultCertificateId: optionalText,
  sniCertificateIds: common.textList,
  ...plainFields,
  tags: optionalTags,
});
type Input = v.InferOutput<typeof listenerSchema>;

const listenerWire: Wire<Listener> = (listener, spell) => ({
  ...omitEmpty({
    id: listeners.spell(spell, listener),
    gatewayId: gateways.spell(spell, listener.parent),
    name: listener.name,
    protocol: listener.protocol,
    port: listener.port,
    backendPoolId: pools.spell(spell, listener.pool),
    defaultCertificateId: certificates.spell(spell, listener.defaultCertificate),
    sniCertificateIds: listener.sniCertificates.map((each) => certificates.spell(spell, each)),
    wafPolicyId: policies.spell(spell, listener.policy),
    enabled: true,
    ...listener.fields,
  }),
  portRangeEnd: listener.portRangeEnd ?? null,
  tlsMinVersion: listener.fields.tlsMinVersion ?? (listener.protocol === "tcp" ? "" : "1.2"),
  tlsCipherProfile: listener.fields.tlsCipherProfile ?? (listener.protocol === "tcp" ? "" : "intermediate"),
  ...common.childWire(listener),
});

function checkProtocol(input: Input): void {
  const isTcp = input.protocol === "tcp";
  refuseIf(isTcp !== Boolean(input.backendPoolId), "a tcp listener needs a backendPoolId, and no other takes one");
  refuseIf(!isTcp && input.portRangeEnd, "only a tcp listener takes a portRangeEnd");
  const hasTls = input.tlsMinVersion || input.tlsCipherProfile || input.redirectToHttps;
  refuseIf(isTcp && hasTls, "a tcp listener takes no TLS settings and no redirect");
  const hasCertificates = input.defaultCertificateId || input.sniCertificateIds.length > 0;
  refuseIf(input.protocol !== "https" && hasCertificates, "only an https listener takes certificates");
  refuseIf(input.geoBlockMode !== "off" && input.geoCountries.length === 0, "this geoBlockMode needs geoCountries");
}

function checkPorts(tenant: Tenant, gateway: Gateway, { port, portRangeEnd }: Input): void {
  const last = portRangeEnd ?? port;
  refuseIf(portRangeEnd && portRangeEnd <= port, "portRangeEnd must be above port");
  refuseIf(last - port >= 512, "a range has at most 512 ports");
  refuseIf(port <= APPLIANCE_PORT && APPLIANCE_PORT <= last, `port ${APPLIANCE_PORT} belongs to the appliance`);
  const other = listeners.all(tenant, gateway).find((it) => it.port <= last && port <= (it.portRangeEnd ?? it.port));
  if (other) throw new Refusal(409, "LISTENER_PORT_IN_USE", `the listener ${other.name} has one of these ports`);
}

common.raiseOnRemove(listeners, (listener) => listener.parent);

export const listenerKind = kind(listeners, {
  ...common.tagged,
  name: "appgwListeners",
  path: `${common.GATEWAY}/listeners`,
  wire: listenerWire,
  create: {
    status: 202,
    body: listenerSchema,
    check: checkProtocol,
    make(input, { tenant, parent, tags }) {
      const { name, protocol, port, portRangeEnd, backendPoolId, defaultCertificateId } = input;
      checkPorts(tenant, parent, input);
      checkLimit(tenant, parent, "maxListeners", listeners.all(tenant, parent).length + 1);
      checkLimit(tenant, parent, "maxConcurrentConnections", input.maxConnections ?? 0);
      const pool = backendPoolId ? requirePool(tenant, parent, backendPoolId) : undefined;
      if (pool) {
        checkServesTcp(pool.fields);
        refuseIf(routesTo(tenant, pool).length > 0, "a pool that serves a route cannot serve a tcp listener");
        const check = healthChecks.find(tenant, "", pool);
        refuseIf(portRangeEnd && check && !check.fields.port, "behind a port range, the health check needs a port");
      }
      const certificate = (id: string) =>
        certificates.find(tenant, id, parent) ?? raise(badRequest(`the gateway has no certificate ${id}`));
      const defaultCertificate = defaultCertificateId ? certificate(defaultCertificateId) : undefined;
      const sniCertificates = input.sniCertificateIds.map(certificate);
      const fields = v.parse(v.object(plainFields), input);
      const child = common.newChild(tenant, parent, { name, tags });
      return { ...child, parent, protocol, port, portRangeEnd, pool, defaultCertificate, sniCertificates, fields };
    },
  },
  list: common.inferredList("listeners"),
  update: common.tagsOnlyUpdate,
  delete: {},
  control: {
    parentField: "gatewayId",
    seedDefaults: { name: "seeded", protocol: "http", port: 80 },
    patch: common.fieldPatch(Object.keys(plainFields)),
  },
});
