/** What `terraform providers schema -json` says, without the texts that are only for people. */
export async function servedSchema(tf) {
  const { stdout } = await tf.ok("providers", "schema", "-json");
  // An attribute may be named "description" too, but its value is an object. Types are arrays, and are kept whole.
  const strip = (value) =>
    typeof value !== "object" || Array.isArray(value)
      ? value
      : Object.fromEntries(
          Object.entries(value)
            .filter(([key, child]) => !(/^(description(_kind)?|summary)$/.test(key) && typeof child === "string"))
            .map(([key, child]) => [key, key === "parameters" ? child.map(strip) : strip(child)]),
        );
  return strip(Object.values(JSON.parse(stdout).provider_schemas)[0]);
}
