import type { AnyProvider } from "../framework/provider";
import { tfplugin6 } from "./generated/protocol";
import { identitySchemasMessage, providerSchemaMessage } from "./schema-messages";

/**
 * The two answers that describe every type. The build runs this once and puts the result in this module's place,
 * so that no launch loads a type only to describe it.
 */
export async function schemaAnswers<P>(provider: AnyProvider<P>) {
  const identitySchemas = await identitySchemasMessage(provider);
  return {
    provider: tfplugin6.GetProviderSchema.Response.encode(await providerSchemaMessage(provider)).finish(),
    identities: tfplugin6.GetResourceIdentitySchemas.Response.encode({ identitySchemas }).finish(),
  };
}
