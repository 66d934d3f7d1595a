// The examples as Terraform gets them: their own text, and an override file that names and tags each resource.
import type { Example } from "./examples";
import { sshKeyName, TAG } from "./marks";
import type { Files, ProviderSchema } from "./terraform";

/** From the first to the second, one tag changes, one goes and one comes. */
export const FIRST_TAGS = { stage: "first", removed: "later" };
export const SECOND_TAGS = { stage: "second", added: "later" };

export const argumentsOf = (schema: ProviderSchema, type: string) =>
  schema.resource_schemas[type]?.block.attributes ?? {};

interface Options {
  readonly schema: ProviderSchema;
  readonly runPrefix: string;
  /** These get the second set of tags. */
  readonly retagged?: readonly Example[];
}

/** The API never returns these, so after an import they would replace the object, or fail the plan. */
const IGNORED_AFTER_IMPORT: { readonly [example: string]: string } = {
  instance: "user_data_wo_version",
  postgres_instance: "restore_from",
};

function nameFor(type: string, label: string, runPrefix: string): string {
  if (type === "frostmoln_ssh_key") return sshKeyName(runPrefix);
  const name = runPrefix + label.replaceAll("_", "-");
  return type === "frostmoln_dns_zone" ? `${name}.example.com.` : name;
}

function overrides(example: Example, { schema, runPrefix, retagged = [] }: Options) {
  const tags = retagged.includes(example) ? SECOND_TAGS : FIRST_TAGS;
  return example.addresses
    .filter((address) => !address.startsWith("data."))
    .map((address) => {
      const [type = "", label = ""] = address.split(".");
      const has = (argument: string) => {
        const { required, optional } = argumentsOf(schema, type)[argument] ?? {};
        return required || optional;
      };
      const name = nameFor(type, label, runPrefix);
      const ignored = IGNORED_AFTER_IMPORT[example.name];
      const values = {
        ...(has("name") && { name }),
        ...(has("domain_name") && { domain_name: `${name}.example.com` }),
        ...(has("description") && { description: "Made by an acceptance test" }),
        ...(has("tags") && { tags: has("name") ? tags : { ...tags, name } }),
        ...(ignored && { lifecycle: { ignore_changes: [ignored] } }),
      };
      return { [type]: { [label]: values } };
    });
}

export const PROVIDER: Files = {
  "provider.tf.json": JSON.stringify({ provider: { frostmoln: { default_tags: { tags: TAG } } } }),
};

/** Each file's name starts with that of its example and a dot, so that an error can be traced to the example. */
export function configuration(examples: readonly Example[], options: Options): Files {
  const files = examples.flatMap((example) => [
    [`${example.name}.tf`, example.source],
    [`${example.name}.test_override.tf.json`, JSON.stringify({ resource: overrides(example, options) })],
  ]);
  return { ...PROVIDER, ...Object.fromEntries(files) };
}
