import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { parseCidr } from "../../platform/addresses";
import { absentAs, newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags, tagMap } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import {
  checkProtocol,
  childKind,
  childUpdate,
  childWire,
  clearsValues,
  portNumber,
  protocol,
  tagChanges,
} from "./children";
import { type Balancer, balancers, type Listener, listeners, pools } from "./records";

export const listenerWire: Wire<Listener> = (listener, spell) =>
  omitEmpty({
    id: listeners.spell(spell, listener),
    loadBalancerId: balancers.spell(spell, listener.parent),
    name: listener.name,
    protocol: listener.protocol,
    protocolPort: listener.protocolPort,
    allowedCidrs: listener.allowedCidrs,
    insertHeaders: listener.insertHeaders,
    defaultPoolId: pools.spell(spell, listener.defaultPool),
    tlsCertificateId: listener.tlsCertificateId,
    connectionLimit: listener.connectionLimit || undefined,
    adminStateUp: true,
    ...childWire(listener),
  });

const cidr = v.pipe(
  v.string(),
  v.check((text) => parseCidr(text) !== undefined, "is not a CIDR"),
);
const allowedCidrs = v.pipe(v.array(cidr), v.nonEmpty("must have at least one entry"));

const changes = v.object({
  allowedCidrs: v.nullish(allowedCidrs),
  defaultPoolId: v.nullish(v.string()),
  connectionLimit: v.nullish(wholeNumber(-1, 2 ** 31 - 1)),
  insertHeaders: v.nullish(tagMap),
});
type Changes = v.InferOutput<typeof changes>;

/** Gives the pool that the changes name. */
function check(tenant: Tenant, balancer: Balancer, { allowedCidrs, defaultPoolId }: Changes) {
  if (balancer.type === "l4" && allowedCidrs?.length && !["0.0.0.0/0", "::/0"].includes(allowedCidrs.join()))
    throw invalid("allowedCidrs", 'an l4 load balancer takes only ["0.0.0.0/0"] or ["::/0"]');
  return defaultPoolId ? pools.require(tenant, defaultPoolId, { parent: balancer, late: true }) : undefined;
}

function change(listener: Listener, input: Changes, tenant: Tenant, mayClear = true): void {
  const pool = check(tenant, listener.parent, input);
  const { insertHeaders } = input;
  if (pool || (input.defaultPoolId === "" && mayClear)) listener.defaultPool = pool;
  if (insertHeaders && (mayClear || Object.keys(insertHeaders).length > 0)) listener.insertHeaders = insertHeaders;
  listener.allowedCidrs = input.allowedCidrs ?? listener.allowedCidrs;
  listener.connectionLimit = input.connectionLimit ?? listener.connectionLimit;
}

export const listenerKind = kind(listeners, {
  ...childKind,
  name: "lbListeners",
  path: "/load-balancers/:balancer/listeners",
  wire: listenerWire,
  create: {
    body: v.object({
      ...changes.entries,
      name: requiredText,
      protocol,
      protocolPort: portNumber,
      allowedCidrs,
      tlsCertificateId: optionalText,
      tags: optionalTags,
    }),
    readyStatus: "active",
    make(input, { tenant, parent, tags }) {
      const { name, protocol, protocolPort, allowedCidrs, tlsCertificateId } = input;
      checkProtocol(parent, protocol);
      const defaultPool = check(tenant, parent, input);
      if (listeners.all(tenant, parent).some((one) => one.protocol === protocol && one.protocolPort === protocolPort))
        throw conflict(`the load balancer already has a ${protocol} listener on port ${protocolPort}`);
      return {
        ...newRecord(tenant, "creating", { name, tags }),
        ...{ parent, protocol, protocolPort, allowedCidrs, tlsCertificateId, defaultPool },
        insertHeaders: input.insertHeaders ?? undefined,
        connectionLimit: input.connectionLimit ?? -1,
      };
    },
  },
  list: { key: "listeners" },
  update: {
    ...childUpdate(v.object({ ...changes.entries, ...tagChanges, name: v.nullish(requiredText) })),
    check: (listener, input, { tenant }) => check(tenant, listener.parent, input),
    apply(listener, input, { tenant }) {
      change(listener, input, tenant, clearsValues(tenant));
      change(
        listener,
        absentAs<Changes>(tenant, input, { defaultPoolId: "", insertHeaders: {}, connectionLimit: -1 }),
        tenant,
      );
    },
  },
  control: {
    parentField: "loadBalancerId",
    seedDefaults: { name: "seeded", protocol: "tcp", protocolPort: 80, allowedCidrs: ["0.0.0.0/0"] },
    patch: {
      // The portal can make a listener with no list at all.
      body: v.object({ ...changes.entries, allowedCidrs: v.nullish(v.array(cidr)) }),
      apply: change,
    },
  },
});
