import {
  dynamic,
  Failure,
  isDynamic,
  isList,
  isMap,
  parameter,
  providerFunction,
  string,
  UNKNOWN,
  type Value,
} from "../../framework";
import type { Data } from "../../userdata/cloud-init/from-data";

export const cloudConfigFunction = providerFunction({
  summary: "Turns an object into a `#cloud-config` document.",
  doc: "Encodes an object as a `#cloud-config` document, in YAML that cloud-init reads back with the same types. Keys whose value is null are left out.",
  parameters: [parameter("object", dynamic, 'The settings, such as `{ packages = ["nginx"] }`.')],
  returns: string,
  async run([object]) {
    const settings = dataOf(object);
    if (!(settings instanceof Map)) {
      throw new Failure(
        "The argument is not an object",
        'Pass settings by name, such as { packages = ["nginx"] }',
        [0],
      );
    }
    const { cloudConfigOf } = await import("../../userdata/cloud-init/from-data");
    return cloudConfigOf(settings);
  },
});

function dataOf(value: Value): Data {
  if (value === UNKNOWN) return null;
  if (typeof value !== "object" || value === null) return value;
  if (isDynamic(value)) return dataOf(value.value);
  if (isList(value)) return value.map(dataOf);
  const entries = isMap(value) ? [...value] : Object.entries(value);
  // Sorted, so that the text does not depend on the order in which the keys arrive.
  return new Map(entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, child]) => [key, dataOf(child)]));
}
