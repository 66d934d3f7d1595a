import type { Routes } from "../../http/call";
import { invalidInput, notRouted } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { type Offer, speaksOldNames, typeNames } from "../managed/shared";
import { settings } from "./settings";

const TYPES = [
  {
    type: "postgresql",
    versions: [
      { version: "18", status: "current", isDefault: true },
      { version: "17", status: "supported", isDefault: false, endOfLife: "2029-11-08" },
      { version: "16", status: "supported", isDefault: false, endOfLife: "2028-11-09" },
      { version: "15", status: "deprecated", isDefault: false, endOfLife: "2027-11-11" },
    ],
  },
  {
    type: "mysql",
    versions: [
      { version: "8.4", status: "current", isDefault: true, endOfLife: "2032-04-30" },
      { version: "9.2", status: "innovation", isDefault: false },
      { version: "8.0", status: "deprecated", isDefault: false, endOfLife: "2026-04-30" },
    ],
  },
];

export const OFFER: Offer = {
  versions: Object.fromEntries(TYPES.map(({ type, versions }) => [type, versions.map(({ version }) => version)])),
  flavors: ["db.gp1.small", "db.gp1.medium", "db.gp1.large"],
  defaults: { type: "postgresql" },
  ownsGroup: true,
};

const extension = (name: string, more = {}) => ({
  name,
  pgMajors: [15, 16, 17, 18],
  requiresPreload: false,
  status: "supported",
  ...more,
});

export const EXTENSIONS = [
  ...["btree_gin", "btree_gist", "citext", "hstore", "ltree", "pg_trgm", "pgcrypto", "postgis", "uuid-ossp"].map(
    (name) => extension(name),
  ),
  extension("vector", { status: "current" }),
  extension("pg_stat_statements", { requiresPreload: true }),
  extension("timescaledb", { requiresPreload: true, pgMajors: [16, 17] }),
  extension("intagg", { status: "deprecated" }),
];

export const catalogRoutes: Routes = {
  "GET /v1/databases/versions": ({ tenant, query }) => {
    const wanted = query.type ?? (speaksOldNames(tenant) ? query.engine : undefined) ?? "postgresql";
    const found = TYPES.find(({ type }) => type === wanted);
    if (!found) throw invalidInput(`type ${wanted} is not offered`);
    return json({ versions: found.versions.map(({ isDefault: _, ...version }) => version) });
  },
  "GET /v1/databases/types": () => json({ types: TYPES }),
  "GET /v1/databases/engines": ({ tenant }) => {
    if (!speaksOldNames(tenant)) throw notRouted();
    return json({ engines: TYPES.map(({ type, versions }) => ({ ...typeNames(tenant, { type }), versions })) });
  },
  "GET /v1/databases/extensions": ({ tenant }) =>
    json({ extensions: settings.of(tenant).databaseExtensions === "emptyCatalog" ? [] : EXTENSIONS }),
};
