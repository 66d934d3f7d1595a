// Finds the cases of every service, and fills in what they leave out. docs/testing.md describes the format.
import { providerSchemas } from "../support/in-process";
import { TRAITS } from "./traits";

const TAGS = { kept: "1", dropped: "1" };
const NEW_TAGS = { kept: "2", added: "3" };

const isSoftDeleted = ({ status }) => /^(deleted|pendingDeletion)$/i.test(status ?? "");

function complete(name, service, given, schemas) {
  const type = `frostmoln_${name}`;
  const schema = schemas.resource[type];
  if (!schema) throw new Error(`test/services/${service}/cases.ts has a case for ${type}, which is not a type.`);
  if (!TRAITS[name]) throw new Error(`test/suite/traits.ts needs a row for ${name}.`);
  const { kind, key = (state) => state.id ?? state.name, isGone = isSoftDeleted } = given;
  const isTagged = "tags_all" in schema.attributes;

  async function find(mock, state) {
    const object = key(state) ? await mock.object(kind, String(key(state))).catch(() => undefined) : undefined;
    return object && !isGone(object) ? object : undefined;
  }

  function importId(state, identity) {
    const parts = Object.keys(schemas.identity[type].attributes).map((name) => identity[name]);
    return parts.length > 1 && state.id?.includes("/") ? state.id : parts.join("/");
  }

  /** An outside change is a patch of the mock's object, or a function of the state. */
  const asFunction = (mock, change) =>
    change && (typeof change === "function" ? change : (state) => mock.patch(kind, String(key(state)), change));

  async function setUp(mock, tools) {
    const { values, updates, drift, replacingDrift, ...rest } = await given.setUp(mock, tools);
    const tagDrift = isTagged && kind && !replacingDrift ? { tags: { kept: "drifted" } } : undefined;
    return {
      replacements: {},
      refused: {},
      local: {},
      ...rest,
      values: { ...(isTagged && { tags: TAGS }), ...values },
      updates: { ...updates, ...(isTagged && { tags: updates?.tags ?? NEW_TAGS }) },
      drift: asFunction(mock, drift ?? tagDrift),
      replacingDrift: asFunction(mock, replacingDrift),
    };
  }

  const erase = (mock, state) => mock.remove(kind, String(key(state)));
  const defaults = {
    find,
    erase,
    importId,
    isGone,
    seen: {},
    leftOut: {},

    notImported: [],
    traits: TRAITS[name],
  };
  const consent = "allow_data_loss" in schema.attributes ? { allow_data_loss: true } : {};
  return { ...defaults, ...given, consent, setUp, name, service, type, schema, isTagged, address: `${type}.it` };
}

const schemas = await providerSchemas();
const files = import.meta.glob("../services/*/cases.ts", { eager: true, import: "default" });

/** By the type's name without "frostmoln_". */
export const CASES = Object.fromEntries(
  Object.entries(files).flatMap(([path, cases]) =>
    Object.entries(cases).map(([name, given]) => [name, complete(name, path.split("/").at(-2), given, schemas)]),
  ),
);

export const SERVICES = [...new Set(Object.values(CASES).map(({ service }) => service))];
export const casesOf = (service) => Object.values(CASES).filter((each) => each.service === service);
