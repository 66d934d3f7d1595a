export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const member = (value: unknown, key: string): unknown =>
  typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;

/** The text as an Ignition document, if it is JSON that states an Ignition version. */
export function parseIgnitionJson(text: string): { config: unknown; version: string } | undefined {
  const config = parseJson(text);
  const version = member(member(config, "ignition"), "version");
  return typeof version === "string" && /^\d+\.\d+\.\d+(?:-experimental)?$/.test(version)
    ? { config, version }
    : undefined;
}
