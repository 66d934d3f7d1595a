import type { Server } from "@grpc/grpc-js";
import { readDataSource } from "../framework/data-source";
import { decode } from "../framework/decode";
import { withDefaults } from "../framework/defaults";
import { Failure, messageOf, printable } from "../framework/diagnostics";
import { encode } from "../framework/encode";
import { dynamic } from "../framework/types";
import { validateConfig } from "../framework/validate";
import { tfplugin6 } from "./generated/protocol";
import { decodeConfig, encodeObject } from "./messages";
import { addMethod, addStreamingMethod, preEncoded } from "./method";
import { addResourceMethods, pathOf } from "./resource-methods";
import { functionsMessage } from "./schema-messages";
import { load, type Session } from "./session";

export function addProviderService<P>(server: Server, session: Session<P>): void {
  addProviderMethods(server, session);
  addResourceMethods(server, session);
  addDataSourceMethods(server, session);
  addActionMethods(server, session);
  addFunctionMethods(server, session);
}

function addProviderMethods<P>(server: Server, { provider, answer, configure, stop }: Session<P>): void {
  const itself = { "the provider": async () => provider };
  const schemas = async () => (await import("./schema-answers")).schemaAnswers(provider);
  const { GetProviderSchema, GetResourceIdentitySchemas } = tfplugin6;
  addMethod(server, pathOf("GetProviderSchema"), preEncoded(GetProviderSchema), async () => (await schemas()).provider);
  addMethod(
    server,
    pathOf("GetResourceIdentitySchemas"),
    preEncoded(GetResourceIdentitySchemas),
    async () => (await schemas()).identities,
  );
  addMethod(server, pathOf("ValidateProviderConfig"), tfplugin6.ValidateProviderConfig, ({ config }) =>
    answer("validate", itself, "the provider", (type, call) =>
      validateConfig(type, decodeConfig(type, config), call.diagnostics),
    ),
  );
  addMethod(server, pathOf("ConfigureProvider"), tfplugin6.ConfigureProvider, ({ config }) =>
    answer("configure", itself, "the provider", (type, call) => configure(decodeConfig(type, config), call)),
  );
  addMethod(server, pathOf("StopProvider"), tfplugin6.StopProvider, async () => {
    stop();
    return {};
  });
}

function addDataSourceMethods<P>(server: Server, { provider, answer }: Session<P>): void {
  addMethod(server, pathOf("ValidateDataResourceConfig"), tfplugin6.ValidateDataResourceConfig, (request) =>
    answer("validate", provider.dataSources, request.typeName, (source, call) =>
      validateConfig(source, decodeConfig(source, request.config), call.diagnostics),
    ),
  );
  addMethod(server, pathOf("ReadDataSource"), tfplugin6.ReadDataSource, (request) =>
    answer("read", provider.dataSources, request.typeName, async (source, call) => ({
      state: encodeObject(source, await readDataSource(source, decodeConfig(source, request.config), call)),
    })),
  );
}

function addActionMethods<P>(server: Server, { provider, answer }: Session<P>): void {
  const validate = (request: tfplugin6.ValidateActionConfig.Request | tfplugin6.PlanAction.Request) =>
    answer("validate", provider.actions, request.actionType, (action, call) =>
      validateConfig(action, decodeConfig(action, request.config), call.diagnostics),
    );
  addMethod(server, pathOf("ValidateActionConfig"), tfplugin6.ValidateActionConfig, validate);
  addMethod(server, pathOf("PlanAction"), tfplugin6.PlanAction, validate);
  addStreamingMethod(server, pathOf("InvokeAction"), tfplugin6.InvokeAction, async (request, { send }) => {
    const completed = await answer("invoke", provider.actions, request.actionType, async (action, call) => {
      const config = decodeConfig(action, request.config);
      // Only now is everything known, and Terraform does not validate an action again.
      validateConfig(action, config, { error: call.diagnostics.error, warn: () => {} });
      if (call.diagnostics.failed()) return;
      const progress = (message: string) => send({ progress: { message: printable(message) } });
      await action.invoke(withDefaults(action.attributes, config), { ...call, progress });
    });
    send({ completed });
  });
}

function addFunctionMethods<P>(server: Server, { provider }: Session<P>): void {
  addMethod(server, pathOf("GetFunctions"), tfplugin6.GetFunctions, async () => ({
    functions: await functionsMessage(provider),
  }));
  addMethod(server, pathOf("CallFunction"), tfplugin6.CallFunction, async (request) => {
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
  });
}
