import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { contains, formatAddress, parseAddress } from "../../platform/addresses";
import { conflict, notRouted, raise, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { checkLimit } from "./catalog";
import * as common from "./common";
import { badRequest, refuseIf } from "./common";
import { type Backend, backends, pools } from "./records";
import { settings } from "./settings";

const backendWire: Wire<Backend> = (backend, spell) => ({
  id: backends.spell(spell, backend),
  poolId: pools.spell(spell, backend.parent),
  sourceKind: "address",
  address: backend.address,
  port: backend.port,
  weight: backend.weight,
  status: backend.status,
  statusObservedAt: null,
  enabled: true,
  ...common.childWire(backend),
});

common.raiseOnRemove(backends, (backend) => backend.parent.parent);

export const backendKind = kind(backends, {
  ...common.tagged,
  name: "appgwBackends",
  path: `${common.GATEWAY}/backend-pools/:pool/backends`,
  wire: backendWire,
  create: {
    status: 202,
    body: v.object({
      sourceKind: v.nullish(v.literal("address")),
      sourceId: v.nullish(v.literal("", "is reserved")),
      address: requiredText,
      port: common.portNumber,
      weight: common.unsetOr(1, 2 ** 31 - 1),
      tags: optionalTags,
    }),
    make({ address: text, port, weight = 1 }, { tenant, parent, tags }) {
      const gateway = parent.parent;
      const block = parseAddress(text) ?? raise(badRequest(`${text} is not an IP address`));
      // That also rules out loopback, link-local, multicast and unspecified addresses.
      refuseIf(!contains(gateway.subnet.vpc.block, block), `${text} is outside the gateway's VPC`);
      const address = formatAddress(block, block.first);
      if (backends.all(tenant, parent).some((other) => other.address === address && other.port === port))
        throw conflict(`the pool already has the backend ${address}:${port}`);
      const existing = pools.all(tenant, gateway).flatMap((pool) => backends.all(tenant, pool));
      checkLimit(tenant, gateway, "maxBackends", existing.length + 1);
      return { ...common.newChild(tenant, gateway, { tags }), status: "unknown", parent, address, port, weight };
    },
  },
  get: {
    wire: (backend, spell, tenant) =>
      settings.of(tenant).appgwBackendGet ? backendWire(backend, spell, tenant) : raise(notRouted()),
  },
  list: { key: "backends", paging: "none", totalKey: null },
  update: common.tagsOnlyUpdate,
  delete: {},
  control: {
    parentField: "poolId",
    seedDefaults: { address: "10.0.1.10", port: 8080 },
    sharedFields: ["status", "createdAt", "tags"],
    patch: {
      body: v.partial(v.object({ port: common.portNumber, weight: wholeNumber(1, 2 ** 31 - 1) })),
      apply: (backend, input) => void Object.assign(backend, input),
    },
  },
});
