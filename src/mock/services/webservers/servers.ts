import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { invalidInput, optionalText, parse, Refusal, wrongState } from "../../platform/refusal";
import { strictTags, tagMap } from "../../platform/tags";
import { checkQuota } from "../../platform/tenant";
import { change } from "../../platform/work";
import * as managed from "../managed/shared";
import { addRule } from "../network/shared";
import { configIn, configRoutes, configSchema, configWire } from "./config";
import { exposeLater, exposureRoutes, setExposure } from "./exposure";
import { servers, serverWire, type WebServer } from "./records";

const OFFER: managed.Offer = {
  versions: { nginx: ["1.30", "1.31"], apache: ["2.4"] },
  flavors: ["web.gp1.small", "web.gp1.medium", "web.co1.small"],
  ownsGroup: true,
  noTlsCode: "require_tls_unavailable",
};
const PHP_VERSIONS = ["8.1", "8.2", "8.3"];

const flag = v.nullish(v.boolean());
const ownFields = { ...configSchema.entries, phpEnabled: flag, phpVersion: optionalText, tlsEnabled: flag };

function checkNoTlsRequest({ tlsEnabled }: { tlsEnabled?: boolean | null }): void {
  if (tlsEnabled) throw new Refusal(400, "tls_not_available", "tlsEnabled cannot be asked for");
}

function resize(call: Call) {
  const server = target(servers, call);
  const { storageGb } = parse(v.object({ storageGb: managed.gigabytes }), call.body);
  const work = change(servers.type, "resize", server, {
    busy: ["resizing"],
    check() {
      managed.checkRunning(server, wrongState);
      managed.checkGrowth(server, storageGb);
    },
    apply: () => Object.assign(server, managed.sized(storageGb)),
  });
  return managed.answerResize(call, work, serverWire);
}

export const serverKind = kind(servers, {
  name: "webServers",
  path: "/webservers",
  wire: serverWire,
  tagRules: strictTags,
  badBody: invalidInput,
  create: {
    mode: "operation",
    body: v.object({ ...managed.instanceFields, ...ownFields, storageGb: managed.gigabytes, public: flag }),
    check: (input) => checkNoTlsRequest(input),
    make(input, context) {
      const { tenant } = context;
      const server: WebServer = managed.newInstance(OFFER, input, context, () => {
        const { phpVersion = "8.3" } = input;
        if (!PHP_VERSIONS.includes(phpVersion)) throw invalidInput(`phpVersion is not one of ${PHP_VERSIONS}`);
        const config = configIn(tenant, input) ?? {};
        checkQuota(tenant, "webServers", servers.count(tenant) + 1);
        return {
          ...managed.sized(input.storageGb),
          phpEnabled: input.phpEnabled ?? false,
          phpVersion: input.phpEnabled ? phpVersion : input.phpVersion,
          config,
          configVersion: 1,
          configStatus: "applied",
          changingExposure: input.public ?? false,
        };
      });
      const open = { direction: "ingress", protocol: "tcp", remoteCidr: "0.0.0.0/0", platformMade: true };
      for (const port of [80, 443]) {
        if (server.group) addRule(tenant, { ...open, parent: server.group, portRangeMin: port, portRangeMax: port });
      }
      return server;
    },
    done: (server, tenant) => managed.startUp(server, tenant, () => exposeLater(tenant, server)),
  },
  list: { ...managed.instanceList, paging: "marker" },
  update: {
    method: "PUT",
    body: v.object({ ...managed.instanceUpdateFields, ...ownFields }),
    check(server, input) {
      const { phpEnabled, phpVersion = server.phpVersion } = input;
      checkNoTlsRequest(input);
      if (input.typeConfig || input.engineConfig) throw invalidInput("the config has a route of its own");
      if ((phpEnabled ?? server.phpEnabled) !== server.phpEnabled || phpVersion !== server.phpVersion) {
        throw invalidInput("PHP cannot be changed");
      }
      if ((input.requireTls ?? server.requireTls) !== server.requireTls) {
        throw new Refusal(400, "require_tls_immutable", "requireTls is fixed when an instance is created");
      }
    },
  },
  delete: { mode: "operation", busy: ["deleting"] },
  routes: { ...configRoutes, ...exposureRoutes, "POST /webservers/:id/resize": resize },
  control: {
    hidden: configWire,
    seedDefaults: { name: "seeded", storageGb: 10 },
    seed: {
      body: v.object(managed.seedFields),
      apply(server, input, tenant) {
        managed.seedInstance(server, input);
        if (server.changingExposure) setExposure(tenant, server, true);
      },
    },
    patch: {
      body: v.object({
        ...managed.patchFields,
        public: v.optional(v.boolean()),
        typeConfig: v.optional(tagMap),
        configStatus: v.optional(v.picklist(["applying", "applied", "failed"])),
        configError: v.optional(v.string()),
      }),
      apply(server, { public: isPublic, typeConfig, ...rest }, tenant) {
        if (isPublic !== undefined) setExposure(tenant, server, isPublic);
        if (typeConfig) {
          Object.assign(server, { config: typeConfig, configStatus: "applied", configError: undefined });
          server.configVersion++;
        }
        managed.patchInstance(server, rest);
      },
    },
  },
});
