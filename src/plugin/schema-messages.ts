import { type Attribute, isComputed, type Schema } from "../framework/attributes";
import { describeAttribute } from "../framework/describe";
import { identitySchema } from "../framework/identity";
import type { AnyProvider } from "../framework/provider";
import type { AnyFunction, Parameter } from "../framework/provider-function";
import { type AnyType, nestedSchema } from "../framework/types";
import { wireType } from "../framework/wire-type";
import { tfplugin6 } from "./generated/protocol";
import { loadAll } from "./session";

const descriptionKind = tfplugin6.StringKind.MARKDOWN;
const typeMessage = (type: AnyType) => Buffer.from(JSON.stringify(wireType(type)));
const nestingOf = ({ kind }: AnyType) =>
  kind === "list" ? "LIST" : kind === "set" ? "SET" : kind === "map" ? "MAP" : "SINGLE";

function attributeMessage([name, attribute]: [string, Attribute]): tfplugin6.Schema.Attribute.$Properties {
  const { mode, type } = attribute;
  const nested = nestedSchema(type);
  const nesting = tfplugin6.Schema.Object.NestingMode[nestingOf(type)];
  return {
    name,
    type: nested ? null : typeMessage(type),
    nestedType: nested && { nesting, attributes: Object.entries(nested).map(attributeMessage) },
    description: describeAttribute(attribute),
    descriptionKind,
    required: mode === "required",
    optional: mode !== "required" && mode !== "computed",
    computed: isComputed(attribute) || attribute.mayBeKept === true,
    writeOnly: mode === "writeOnly",
    sensitive: attribute.sensitive,
    deprecated: attribute.deprecated,
  };
}

function blockMessage(schema: Schema, description: string): tfplugin6.Schema.Block.$Properties {
  const entries = Object.entries(schema);
  return {
    description,
    descriptionKind,
    attributes: entries.filter(([, { block }]) => !block).map(attributeMessage),
    blockTypes: entries
      .filter(([, { block }]) => block)
      .map(([typeName, { type, doc }]) => ({
        typeName,
        nesting: tfplugin6.Schema.NestedBlock.NestingMode[nestingOf(type)],
        block: blockMessage(nestedSchema(type) ?? {}, doc),
      })),
  };
}

const schemaMessage = (type: { attributes: Schema; doc: string; version?: number }) => ({
  version: type.version ?? 0,
  block: blockMessage(type.attributes, type.doc),
});

function functionMessage({ summary, doc, parameters, variadic, returns }: AnyFunction): tfplugin6.Function.$Properties {
  const parameter = ({ name, type, doc: description }: Parameter) => ({
    name,
    type: typeMessage(type),
    description,
    descriptionKind,
  });
  return {
    summary,
    description: doc,
    descriptionKind,
    parameters: parameters.map(parameter),
    variadicParameter: variadic && parameter(variadic),
    return: { type: typeMessage(returns) },
  };
}

/** Types for which `message` gives nothing are left out. */
const byName = <T, Message>(types: readonly (readonly [string, T])[], message: (type: T) => Message | undefined) =>
  Object.fromEntries(
    types.flatMap(([name, type]) => {
      const made = message(type);
      return made ? [[name, made] as const] : [];
    }),
  );

export const functionsMessage = async <P>(provider: AnyProvider<P>) =>
  byName(await loadAll(provider.functions), functionMessage);

export async function providerSchemaMessage<P>(
  provider: AnyProvider<P>,
): Promise<tfplugin6.GetProviderSchema.Response.$Properties> {
  const resources = await loadAll(provider.resources);
  return {
    serverCapabilities: {
      planDestroy: true,
      getProviderSchemaOptional: true,
      moveResourceState: true,
      generateResourceConfig: true,
    },
    provider: schemaMessage(provider),
    resourceSchemas: byName(resources, schemaMessage),
    listResourceSchemas: byName(resources, ({ list, doc }) => list && schemaMessage({ ...list, doc })),
    dataSourceSchemas: byName(await loadAll(provider.dataSources), schemaMessage),
    ephemeralResourceSchemas: byName(await loadAll(provider.ephemeralResources), schemaMessage),
    actionSchemas: byName(await loadAll(provider.actions), (action) => ({ schema: schemaMessage(action) })),
    functions: await functionsMessage(provider),
  };
}

export const identitySchemasMessage = async <P>(provider: AnyProvider<P>) =>
  byName(
    await loadAll(provider.resources),
    (resource) =>
      resource.identity && {
        identityAttributes: Object.entries(identitySchema(resource)).map(([name, { type, doc }]) => ({
          name,
          type: typeMessage(type),
          description: doc,
          requiredForImport: true,
        })),
      },
  );
