// Some arguments stay null after an import, although the API shows them. Those are read from the API's own reply.
import * as v from "valibot";
import { connect } from "../../src/api/connect";
import { version } from "../../src/version";
import type { Attributes, Setup } from "./terraform";

/** For each type, the paths to GET, and for each attribute the field of that reply which shows it. */
const FIELDS: { readonly [type: string]: { readonly [path: string]: { readonly [attribute: string]: string } } } = {
  frostmoln_volume: { "/volumes/{id}": { description: "description", snapshot_id: "sourceSnapshotId" } },
  frostmoln_snapshot: { "/volumes/{volume_id}/snapshots/{id}": { description: "description" } },
  frostmoln_instance: {
    "/instances/{id}": { vpc_id: "networks.0.networkId", subnet_id: "networks.0.subnetId", ssh_key_names: "keyName" },
    "/instances/{id}/security-groups": { security_groups: "securityGroupIds" },
  },
  frostmoln_image: { "/images/{id}": { os_distro: "osDistro", os_version: "osVersion" } },
  frostmoln_lb_pool: { "/load-balancers/{load_balancer_id}/pools/{id}": { listener_id: "listenerId" } },
  frostmoln_lb_health_monitor: {
    "/load-balancers/{load_balancer_id}/pools/{pool_id}/healthmonitor": {
      url_path: "urlPath",
      http_method: "httpMethod",
      expected_codes: "expectedCodes",
    },
  },
  frostmoln_webserver_deployment: {
    "/webservers/{instance_id}/deploys/{deploy_id}": { tags_all: "tags" },
  },
};

/** The provider's REST client is used only to sign in and to get through any proxy. */
function signIn({ env, log }: Setup, signal: AbortSignal) {
  const variable = (origin: string) => (env[origin] ? { origin, value: env[origin] } : null);
  const settings = {
    endpoint: variable("FROSTMOLN_API_ENDPOINT"),
    apiKey: variable("FROSTMOLN_API_KEY"),
    tenantId: variable("FROSTMOLN_TENANT_ID"),
    useCliConfig: true,
    cliConfigPath: env.FROSTMOLN_CLI_CONFIG || null,
    cliContext: null,
  };
  return connect(settings, { userAgent: `terraform-provider-frostmoln/${version}`, signal, log() {}, warn: log });
}

/** Gives those of an object's attributes that are in the table above. */
export async function readDirectly(
  setup: Setup,
  type: string,
  object: Attributes,
  signal: AbortSignal,
): Promise<Attributes> {
  const paths = FIELDS[type];
  if (!paths) return {};
  const connection = await signIn(setup, signal);
  const shown: Record<string, unknown> = {};
  for (const [template, fields] of Object.entries(paths)) {
    const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(String(object[name])));
    const reply = (await connection.send({ method: "GET", path }, { signal, secrets: [] })).parse(v.unknown());
    for (const [name, field] of Object.entries(fields)) {
      const value = field.split(".").reduce((part, key) => (part as Attributes | undefined)?.[key], reply);
      shown[name] = Array.isArray(object[name]) ? [value ?? []].flat() : value;
    }
  }
  return shown;
}
