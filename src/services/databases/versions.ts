import {
  bool,
  catalog,
  catalogLookup,
  computed,
  listOf,
  nullableString,
  object,
  offeredIn,
  string,
} from "../../engine";
import { MYSQL, POSTGRES, type Software } from "./software";

const versionAttributes = {
  version: computed(string, "Value to use as an instance's `version`."),
  status: computed(string, "`current`, `supported`, `deprecated`, `eol` or `innovation`."),
  end_of_life: computed(nullableString, "When support for this version ends, if that has been decided."),
};

const versionsOf = ({ type }: Software) =>
  catalog({ path: "/v1/databases/versions", query: { type }, key: "versions" }, versionAttributes);

export const offeredVersions = (software: Software) =>
  offeredIn(`${software.title} version`, versionsOf(software), ({ version }) => version);

const versionsLookup = (software: Software) =>
  catalogLookup(versionsOf(software), {
    name: "versions",
    noun: `${software.title} versions`,
    doc: `The versions of ${software.title} that the platform has.`,
  });

export const postgresVersions = versionsLookup(POSTGRES);
export const mysqlVersions = versionsLookup(MYSQL);

const typesRoute = { path: "/v1/databases/types", key: "types" };
const type = computed(string, "`postgresql` or `mysql`.", { read: ["type", "engine"] });
const isDefault = computed(bool, "Whether the platform recommends this version.");
const versions = computed(
  listOf(object({ ...versionAttributes, is_default: isDefault })),
  "Versions of this kind of database.",
);

export const databaseTypes = catalogLookup(catalog(typesRoute, { type, versions }), {
  name: "types",
  noun: "kinds of database",
  doc: "The kinds of database that the platform runs, each with its versions.",
});

const engines = catalogLookup(catalog(typesRoute, { engine: type, versions }), {
  name: "engines",
  noun: "kinds of database",
  doc: "Deprecated: use `frostmoln_database_types`, which has the same values.",
});

export const databaseEngines: typeof engines = {
  ...engines,
  validate: (_, { warn }) =>
    warn(
      "frostmoln_database_engines is deprecated",
      "Use frostmoln_database_types. It has the same values, with types and type in place of engines and engine.",
    ),
};
