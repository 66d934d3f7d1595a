import { applyChange } from "../framework/apply";
import { withDefaults } from "../framework/defaults";
import { printable } from "../framework/diagnostics";
import { generateConfig } from "../framework/generate-config";
import { identitySchema, stateToImport } from "../framework/identity";
import { moveState } from "../framework/move";
import { planChange } from "../framework/plan";
import { openPrivateState } from "../framework/private-state";
import { importing, readResource } from "../framework/read";
import { upgradeState } from "../framework/upgrade";
import { refuseWriteOnly, validateConfig } from "../framework/validate";
import { decodeConfig, decodeObject, encodeObject, identityMessage, pathMessage } from "./messages";
import type { ProviderHandlers } from "./method";
import type { Session } from "./session";

export const resourceHandlers = <P>({
  provider: { resources, source, beforeChange, aroundDelete },
  answer,
  noteApply,
  noteRefresh,
}: Session<P>) =>
  ({
    ValidateResourceConfig: (request) =>
      answer("validate", resources, request.typeName, (resource, { diagnostics }) => {
        const config = decodeConfig(resource, request.config);
        if (!request.clientCapabilities?.writeOnlyAttributesAllowed) {
          refuseWriteOnly(resource.attributes, config, diagnostics);
        }
        validateConfig(resource, config, diagnostics);
      }),

    UpgradeResourceState: (request) =>
      answer("open the state of", resources, request.typeName, (resource) => ({
        upgradedState: encodeObject(resource, upgradeState(resource, request.version, request.rawState?.json)),
      })),

    UpgradeResourceIdentity: (request) =>
      answer("open the identity of", resources, request.typeName, (resource) => {
        const identity = decodeObject({ attributes: identitySchema(resource) }, request.rawIdentity);
        return { upgradedIdentity: identityMessage(resource, identity) };
      }),

    ReadResource: async (request) => {
      noteRefresh();
      const read = await answer("read", resources, request.typeName, async (resource, call) => {
        const prior = decodeObject(resource, request.currentState);
        const privateState = openPrivateState(request.private);
        const state = prior && (await readResource(resource, prior, privateState, call));
        const newIdentity = identityMessage(resource, state);
        return { newState: encodeObject(resource, state), private: privateState.toBytes(), newIdentity };
      });
      return { newState: request.currentState, private: request.private, ...read };
    },

    PlanResourceChange: (request) =>
      answer("plan", resources, request.typeName, async (resource, call) => {
        const prior = decodeObject(resource, request.priorState);
        const config = decodeObject(resource, request.config);
        if (!config) {
          if (prior) resource.planDestroy?.(prior, { ...call, error: call.diagnostics.error });
          return { plannedState: encodeObject(resource, null), plannedPrivate: request.priorPrivate };
        }
        const privateState = openPrivateState(request.priorPrivate);
        const { planned, requiresReplace } = await planChange(resource, { config, prior, privateState }, call);
        return {
          plannedState: encodeObject(resource, planned),
          requiresReplace: requiresReplace.map(pathMessage),
          plannedPrivate: privateState.toBytes("plan"),
          plannedIdentity: identityMessage(resource, prior),
        };
      }),

    ApplyResourceChange: async (request) => ({
      newState: request.priorState,
      private: request.plannedPrivate,
      newIdentity: request.plannedIdentity,
      ...(await answer("apply", resources, request.typeName, async (resource, call) => {
        noteApply();
        beforeChange?.(call.provider, call.typeName);
        const prior = decodeObject(resource, request.priorState);
        const planned = decodeObject(resource, request.plannedState);
        // The create half of a replacement is handed the old object's private state.
        const privateState = openPrivateState(prior ? request.plannedPrivate : undefined);
        if (prior && !planned) {
          const remove = () => resource.delete(prior, { ...call, privateState });
          await (aroundDelete?.(call, remove) ?? remove());
        }
        const config = decodeConfig(resource, request.config);
        const state = planned && (await applyChange(resource, { prior, planned, config, privateState }, call));
        const newIdentity = identityMessage(resource, state);
        return { newState: encodeObject(resource, state), private: privateState.toBytes(), newIdentity };
      })),
    }),

    ImportResourceState: ({ typeName, id, identity }) =>
      answer("import", resources, typeName, (resource) => {
        const asked = decodeObject({ attributes: identitySchema(resource) }, identity?.identityData);
        const state = stateToImport(resource, typeName, id, asked);
        const privateState = openPrivateState();
        privateState.set(importing, true);
        const imported = { state: encodeObject(resource, state), identity: identityMessage(resource, state) };
        return { importedResources: [{ typeName, private: privateState.toBytes(), ...imported }] };
      }),

    MoveResourceState: (request) =>
      answer("move state to", resources, request.targetTypeName, (resource, { typeName }) => {
        const privateState = openPrivateState();
        const state = moveState(
          resource,
          { provider: source, typeName },
          {
            providerAddress: request.sourceProviderAddress,
            typeName: request.sourceTypeName,
            version: request.sourceSchemaVersion,
            json: request.sourceState?.json,
            sourcePrivateState: openPrivateState(request.sourcePrivate),
            privateState,
          },
        );
        const targetIdentity = identityMessage(resource, state);
        return { targetState: encodeObject(resource, state), targetPrivate: privateState.toBytes(), targetIdentity };
      }),

    GenerateResourceConfig: (request) =>
      answer("generate configuration for", resources, request.typeName, (resource) => ({
        config: encodeObject(resource, generateConfig(resource, decodeConfig(resource, request.state))),
      })),

    ValidateListResourceConfig: (request) =>
      answer("validate", resources, request.typeName, ({ list }, { diagnostics }) => {
        if (list) validateConfig(list, decodeConfig(list, request.config), diagnostics);
      }),

    ListResource: async (request, { send, cancelled }) => {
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
    },
  }) satisfies Partial<ProviderHandlers>;
