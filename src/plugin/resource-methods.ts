import type { Server } from "@grpc/grpc-js";
import { applyChange } from "../framework/apply";
import { withDefaults } from "../framework/defaults";
import { printable } from "../framework/diagnostics";
import { generateConfig } from "../framework/generate-config";
import { identitySchema, stateToImport } from "../framework/identity";
import { planChange } from "../framework/plan";
import { openPrivateState } from "../framework/private-state";
import { importing, readResource } from "../framework/read";
import { upgradeState } from "../framework/upgrade";
import { refuseWriteOnly, validateConfig } from "../framework/validate";
import { tfplugin6 } from "./generated/protocol";
import { decodeConfig, decodeObject, encodeObject, identityMessage, pathMessage } from "./messages";
import { addMethod, addStreamingMethod } from "./method";
import type { Session } from "./session";

export const pathOf = (method: string) => `/tfplugin6.Provider/${method}`;

export function addResourceMethods<P>(server: Server, { provider: { resources }, answer }: Session<P>): void {
  addMethod(server, pathOf("ValidateResourceConfig"), tfplugin6.ValidateResourceConfig, (request) =>
    answer("validate", resources, request.typeName, (resource, { diagnostics }) => {
      const config = decodeConfig(resource, request.config);
      if (!request.clientCapabilities?.writeOnlyAttributesAllowed) {
        refuseWriteOnly(resource.attributes, config, diagnostics);
      }
      validateConfig(resource, config, diagnostics);
    }),
  );

  addMethod(server, pathOf("UpgradeResourceState"), tfplugin6.UpgradeResourceState, (request) =>
    answer("open the state of", resources, request.typeName, (resource) => ({
      upgradedState: encodeObject(resource, upgradeState(resource, request.version, request.rawState?.json)),
    })),
  );

  addMethod(server, pathOf("UpgradeResourceIdentity"), tfplugin6.UpgradeResourceIdentity, (request) =>
    answer("open the identity of", resources, request.typeName, (resource) => {
      const identity = decodeObject({ attributes: identitySchema(resource) }, request.rawIdentity);
      return { upgradedIdentity: identityMessage(resource, identity) };
    }),
  );

  addMethod(server, pathOf("ReadResource"), tfplugin6.ReadResource, async (request) => ({
    newState: request.currentState,
    private: request.private,
    ...(await answer("read", resources, request.typeName, async (resource, call) => {
      const prior = decodeObject(resource, request.currentState);
      const privateState = openPrivateState(request.private);
      const state = prior && (await readResource(resource, prior, privateState, call));
      const newIdentity = identityMessage(resource, state);
      return { newState: encodeObject(resource, state), private: privateState.toBytes(), newIdentity };
    })),
  }));

  addMethod(server, pathOf("PlanResourceChange"), tfplugin6.PlanResourceChange, (request) =>
    answer("plan", resources, request.typeName, async (resource, call) => {
      const prior = decodeObject(resource, request.priorState);
      const config = decodeObject(resource, request.config);
      if (!config) {
        if (prior) resource.planDestroy?.(prior, call);
        return { plannedState: encodeObject(resource, null), plannedPrivate: request.priorPrivate };
      }
      const privateState = openPrivateState(request.priorPrivate);
      const { planned, requiresReplace } = await planChange(resource, { config, prior, privateState }, call);
      return {
        plannedState: encodeObject(resource, planned),
        requiresReplace: requiresReplace.map(pathMessage),
        plannedPrivate: privateState.toBytes(),
        plannedIdentity: identityMessage(resource, prior),
      };
    }),
  );

  addMethod(server, pathOf("ApplyResourceChange"), tfplugin6.ApplyResourceChange, async (request) => ({
    newState: request.priorState,
    private: request.plannedPrivate,
    newIdentity: request.plannedIdentity,
    ...(await answer("apply", resources, request.typeName, async (resource, call) => {
      const prior = decodeObject(resource, request.priorState);
      const planned = decodeObject(resource, request.plannedState);
      // The create half of a replacement is handed the old object's private state.
      const privateState = openPrivateState(prior ? request.plannedPrivate : undefined);
      if (prior && !planned) await resource.delete(prior, { ...call, privateState });
      const config = decodeConfig(resource, request.config);
      const state = planned && (await applyChange(resource, { prior, planned, config, privateState }, call));
      const newIdentity = identityMessage(resource, state);
      return { newState: encodeObject(resource, state), private: privateState.toBytes(), newIdentity };
    })),
  }));

  addMethod(server, pathOf("ImportResourceState"), tfplugin6.ImportResourceState, ({ typeName, id, identity }) =>
    answer("import", resources, typeName, (resource) => {
      const asked = decodeObject({ attributes: identitySchema(resource) }, identity?.identityData);
      const state = stateToImport(resource, typeName, id, asked);
      const privateState = openPrivateState();
      privateState.set(importing, true);
      const imported = { state: encodeObject(resource, state), identity: identityMessage(resource, state) };
      return { importedResources: [{ typeName, private: privateState.toBytes(), ...imported }] };
    }),
  );

  addMethod(server, pathOf("GenerateResourceConfig"), tfplugin6.GenerateResourceConfig, (request) =>
    answer("generate configuration for", resources, request.typeName, (resource) => ({
      config: encodeObject(resource, generateConfig(resource.attributes, decodeConfig(resource, request.state))),
    })),
  );

  addMethod(server, pathOf("ValidateListResourceConfig"), tfplugin6.ValidateListResourceConfig, (request) =>
    answer("validate", resources, request.typeName, ({ list }, { diagnostics }) => {
      if (list) validateConfig(list, decodeConfig(list, request.config), diagnostics);
    }),
  );

  addStreamingMethod(server, pathOf("ListResource"), tfplugin6.ListResource, async (request, { send, cancelled }) => {
    const { diagnostics } = await answer("list", resources, request.typeName, async (resource, call) => {
      if (!resource.list) return;
      let count = 0;
      for await (const found of resource.list.run(decodeConfig(resource.list, request.config), call)) {
        const state = withDefaults(resource.attributes, found.state);
        const resourceObject = request.includeResourceObject ? encodeObject(resource, state) : null;
        send({ displayName: printable(found.name), identity: identityMessage(resource, state), resourceObject });
        if (cancelled.aborted || ++count === request.limit) return;
      }
    });
    if (diagnostics.length > 0) send({ diagnostic: diagnostics });
  });
}
