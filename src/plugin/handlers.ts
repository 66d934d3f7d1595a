import { readDataSource } from "../framework/data-source";
import { decode } from "../framework/decode";
import { withDefaults } from "../framework/defaults";
import { Failure, printable } from "../framework/diagnostics";
import { encode } from "../framework/encode";
import { dynamic } from "../framework/types";
import { validateConfig } from "../framework/validate";
import { messageOf } from "../runtime/errors";
import { ephemeralHandlers } from "./ephemeral-handlers";
import type { tfplugin6 } from "./generated/protocol";
import { decodeConfig, encodeObject } from "./messages";
import type { ProviderHandlers } from "./method";
import { resourceHandlers } from "./resource-handlers";
import { functionsMessage, identitySchemasMessage, providerSchemaMessage } from "./schema-messages";
import { load, type Session } from "./session";

/** One function for each method in proto/, on decoded messages. Tests call these without gRPC. */
export const providerHandlers = <P>(session: Session<P>): ProviderHandlers => ({
  ...configurationHandlers(session),
  ...resourceHandlers(session),
  ...dataSourceHandlers(session),
  ...ephemeralHandlers(session),
  ...actionHandlers(session),
  ...functionHandlers(session),
});

function configurationHandlers<P>({ provider, answer, validate, configure, stop }: Session<P>) {
  const itself = { "the provider": async () => provider };
  return {
    GetProviderSchema: () => providerSchemaMessage(provider),
    GetResourceIdentitySchemas: async () => ({ identitySchemas: await identitySchemasMessage(provider) }),
    ValidateProviderConfig: ({ config }) =>
      answer("validate", itself, "the provider", (type, call) => validate(decodeConfig(type, config), call)),
    ConfigureProvider: ({ config }) =>
      answer("configure", itself, "the provider", (type, call) => configure(decodeConfig(type, config), call)),
    StopProvider: async () => {
      stop();
      return {};
    },
  } satisfies Partial<ProviderHandlers>;
}

function dataSourceHandlers<P>({ provider, answer }: Session<P>) {
  return {
    ValidateDataResourceConfig: (request) =>
      answer("validate", provider.dataSources, request.typeName, (source, call) =>
        validateConfig(source, decodeConfig(source, request.config), call.diagnostics),
      ),
    ReadDataSource: (request) =>
      answer("read", provider.dataSources, request.typeName, async (source, call) => ({
        state: encodeObject(source, await readDataSource(source, decodeConfig(source, request.config), call)),
      })),
  } satisfies Partial<ProviderHandlers>;
}

function actionHandlers<P>({ provider, answer }: Session<P>) {
  const validate = (request: tfplugin6.ValidateActionConfig.Request | tfplugin6.PlanAction.Request) =>
    answer("validate", provider.actions, request.actionType, (action, call) =>
      validateConfig(action, decodeConfig(action, request.config), call.diagnostics),
    );
  return {
    ValidateActionConfig: validate,
    PlanAction: validate,
    InvokeAction: async (request, { send }) => {
      const completed = await answer("invoke", provider.actions, request.actionType, async (action, call) => {
        provider.beforeChange?.(call.provider, call.typeName);
        const config = decodeConfig(action, request.config);
        // Only now is everything known, and Terraform does not validate an action again.
        validateConfig(action, config, { error: call.diagnostics.error, warn: () => {} });
        if (call.diagnostics.failed()) return;
        const progress = (message: string) => send({ progress: { message: printable(message) } });
        await action.invoke(withDefaults(action.attributes, config), { ...call, progress });
      });
      send({ completed });
    },
  } satisfies Partial<ProviderHandlers>;
}

function functionHandlers<P>({ provider }: Session<P>) {
  return {
    GetFunctions: async () => ({
      functions: await functionsMessage(provider),
    }),
    CallFunction: async (request) => {
      try {
        const { parameters, variadic, returns, run } = await load(provider.functions, request.name);
        const typeAt = (index: number) => (parameters[index] ?? variadic)?.type ?? dynamic;
        const values = request.arguments.map((argument, index) => decode(typeAt(index), argument));
        return {
          result: encode(returns, await run(values.slice(0, parameters.length), values.slice(parameters.length))),
        };
      } catch (error) {
        const blamed = error instanceof Failure ? error.at?.[0] : undefined;
        return {
          error: { text: printable(messageOf(error)), functionArgument: typeof blamed === "number" ? blamed : null },
        };
      }
    },
  } satisfies Partial<ProviderHandlers>;
}
