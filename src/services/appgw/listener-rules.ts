import { sameId } from "../../api/ids";
import type { Report, Values } from "../../engine";
import { isSet } from "./common";

const GATEWAYS_OWN_PORT = 9000;
const LONGEST_RANGE = 512;

/** The protocols that each of these arguments is for. */
const ONLY_FOR = {
  port_range_end: ["tcp"],
  backend_pool_id: ["tcp"],
  default_certificate_id: ["https"],
  sni_certificate_ids: ["https"],
  tls_min_version: ["http", "https"],
  tls_cipher_profile: ["http", "https"],
  redirect_to_https: ["http", "https"],
};

function checkProtocol(config: Values, { error }: Report): void {
  const { protocol } = config;
  if (typeof protocol !== "string") return;
  for (const [name, protocols] of Object.entries(ONLY_FOR)) {
    if (protocols.includes(protocol) || !isSet(config[name]) || config[name] === false) continue;
    error(`${name} does not go with ${protocol}`, `It is for ${protocols.join(" and ")} listeners. Remove it.`, name);
  }
  if (protocol === "tcp" && config.backend_pool_id === null) {
    error("A tcp listener needs backend_pool_id", "It has no routes, so name the pool here.", "protocol");
  }
}

function checkPorts({ port, port_range_end: end }: Values, { error }: Report): void {
  if (typeof port !== "number") return;
  const last = typeof end === "number" ? end : port;
  if (typeof end === "number" && (end <= port || end - port >= LONGEST_RANGE)) {
    const detail = `With port = ${port}, it must be from ${port + 1} to ${port + LONGEST_RANGE - 1}. For one port, leave it out.`;
    error("Invalid port_range_end", detail, "port_range_end");
  } else if (port <= GATEWAYS_OWN_PORT && last >= GATEWAYS_OWN_PORT) {
    error(`Port ${GATEWAYS_OWN_PORT} is the gateway's own`, "Choose a port, or a range, without it.", "port");
  }
}

export function checkListener(config: Values, report: Report): void {
  checkProtocol(config, report);
  checkPorts(config, report);
  const { geo_block_mode: mode, geo_countries } = config;
  if ((mode === "allow" || mode === "deny") && geo_countries === null) {
    report.error("geo_countries is missing", `Name the countries to ${mode}.`, "geo_block_mode");
  }
}

interface PoolUser {
  readonly name?: unknown;
  readonly backend_pool_id?: unknown;
  readonly port_range_end?: unknown;
}

/** Says so if `one` shares its pool with a listener that differs from it in having a range of ports. */
export function poolConflict(one: PoolUser, others: readonly PoolUser[]): string | undefined {
  const { backend_pool_id: pool, port_range_end: end } = one;
  if (typeof pool !== "string" || typeof end === "symbol") return undefined;
  const other = others.find(
    ({ backend_pool_id, port_range_end }) =>
      typeof backend_pool_id === "string" && sameId(backend_pool_id, pool) && !port_range_end !== !end,
  );
  if (!other) return undefined;
  const names = [one, other].map(({ name }) => (typeof name === "string" ? JSON.stringify(name) : "this one"));
  return `The listeners ${names.join(" and ")} share the pool ${pool}, and only one of them has a range of ports. While that is so, the gateway refuses every config apply. Give one of them a pool of its own.`;
}
