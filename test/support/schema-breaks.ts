import { isDeepStrictEqual } from "node:util";

const modeOf = (attribute) => ["required", "optional", "computed"].filter((flag) => attribute[flag]).join("+");
const ALLOWED_CHANGES = {
  required: ["optional", "optional+computed"],
  optional: ["optional+computed"],
  computed: ["optional+computed"],
};

const changed = (path, was, is) => (isDeepStrictEqual(was, is) ? [] : [`${path} changed`]);
const eachKept = (path, was = {}, is = {}, compare) =>
  Object.keys(was).flatMap((name) =>
    is[name] ? compare(`${path}.${name}`, was[name], is[name]) : `${path}.${name} is gone`,
  );

function attributeBreaks(path, was, is) {
  const fixed = ({ type, sensitive, write_only, nested_type }) => [
    type,
    sensitive,
    write_only,
    nested_type?.nesting_mode,
  ];
  const modeKept = [modeOf(was), ...(ALLOWED_CHANGES[modeOf(was)] ?? [])].includes(modeOf(is));
  return [
    ...changed(path, fixed(was), fixed(is)),
    ...(modeKept ? [] : [`${path} became ${modeOf(is)}`]),
    ...blockBreaks(path, was.nested_type ?? {}, is.nested_type ?? {}),
  ];
}

function blockBreaks(path, was, is) {
  const added = Object.entries(is.attributes ?? {}).filter(([name]) => !was.attributes?.[name]);
  return [
    ...added.filter(([, { required }]) => required).map(([name]) => `${path}.${name} is new and required`),
    ...eachKept(path, was.attributes, is.attributes, attributeBreaks),
    ...eachKept(path, was.block_types, is.block_types, schemaBreaks),
  ];
}

/** For a type or a nested block. Beside `block` stands its version or its nesting. */
function schemaBreaks(path, { block: was, ...wasRest }, { block: is, ...isRest }) {
  return [...changed(path, wasRest, isRest), ...blockBreaks(path, was, is)];
}

/** What a configuration or a state that fits the first schema would miss in the second. */
export function breaks({ provider, ...catalogs }, today) {
  const compare = (kind) => (kind === "functions" || kind === "resource_identity_schemas" ? changed : schemaBreaks);
  return [
    ...schemaBreaks("provider", provider, today.provider),
    ...Object.entries(catalogs).flatMap(([kind, types]) => eachKept(kind, types, today[kind], compare(kind))),
  ];
}
