import { withDefaults } from "../framework/defaults";
import { ephemeralResult } from "../framework/ephemeral-resource";
import { validateConfig } from "../framework/validate";
import { decodeConfig, encodeObject } from "./messages";
import type { ProviderHandlers } from "./method";
import type { Session } from "./session";

const timestamp = (date: Date | undefined) =>
  date && { seconds: Math.floor(date.getTime() / 1000), nanos: date.getUTCMilliseconds() * 1e6 };

const handleOf = (request: { private: Uint8Array }) => Buffer.from(request.private).toString();

export const ephemeralHandlers = <P>({ provider: { ephemeralResources }, answer, ephemerals }: Session<P>) =>
  ({
    ValidateEphemeralResourceConfig: (request) =>
      answer("validate", ephemeralResources, request.typeName, (type, { diagnostics }) =>
        validateConfig(type, decodeConfig(type, request.config), diagnostics),
      ),

    OpenEphemeralResource: (request) =>
      answer("open", ephemeralResources, request.typeName, async (type, call) => {
        const config = decodeConfig(type, request.config);
        const opening = type.open(withDefaults(type.attributes, config), call);
        const handle = ephemerals.add(call, opening);
        const { result, renewAt } = await opening;
        return {
          result: encodeObject(type, ephemeralResult(type.attributes, config, result)),
          renewAt: timestamp(renewAt),
          private: Buffer.from(handle),
        };
      }),

    RenewEphemeralResource: (request) =>
      answer("renew", ephemeralResources, request.typeName, async (_, call) => {
        const opened = await ephemerals.get(handleOf(request));
        return { renewAt: timestamp(await opened?.renew?.(call)), private: request.private };
      }),

    CloseEphemeralResource: (request) =>
      answer("close", ephemeralResources, request.typeName, (_, call) => ephemerals.close(handleOf(request), call)),
  }) satisfies Partial<ProviderHandlers>;
