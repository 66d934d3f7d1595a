import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { newRecord } from "../../platform/record";
import { parse, requiredText } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { answerDelete, answerWrite, checkWritable, failurePatch, progressWire, refused } from "./changes";
import { brokers, type Permission, permissions, users, type Vhost, vhosts } from "./records";

const pattern = v.pipe(requiredText, v.maxBytes(255), v.regex(/^[^-]/, "must not start with -"));
const patternsSchema = v.object({ configure: pattern, write: pattern, read: pattern });

export const permissionWire: Wire<Permission> = (permission) => ({
  user: permission.parent.name,
  vhost: permission.name,
  ...permission.patterns,
  ...progressWire(permission),
});

export const permissionsOn = (tenant: Tenant, vhost: Vhost) =>
  users.all(tenant, vhost.parent).flatMap((user) => permissions.find(tenant, vhost.name, user) ?? []);

vhosts.onRemove((tenant, vhost) => {
  for (const permission of permissionsOn(tenant, vhost)) permissions.remove(tenant, permission);
});

function put(call: Call) {
  const { tenant } = call;
  const [, userName = "", name = ""] = call.params;
  const broker = target(brokers, call);
  const patterns = parse(patternsSchema, call.body);
  const user = users.find(tenant, userName, broker);
  const existing = user && permissions.find(tenant, name, user);
  checkWritable(broker, existing);
  if (user?.status !== "ready" || vhosts.find(tenant, name, broker)?.status !== "ready") {
    throw refused("OBJECT_NOT_READY", "the user and the vhost must both exist and be ready");
  }
  const object =
    existing ?? permissions.add(tenant, { ...newRecord(tenant, "pending", { name }), parent: user, patterns });
  const apply = () => Object.assign(object, { patterns });
  return answerWrite(call, permissions, { broker, object, wire: permissionWire, apply });
}

const path = "/messaging/:broker/users/:user/permissions";

export const permissionKind = kind(permissions, {
  name: "messagingPermissions",
  path,
  wire: permissionWire,
  create: {
    method: "PUT",
    seedOnly: true,
    body: v.object({ name: requiredText, ...patternsSchema.entries }),
    make({ name, ...patterns }, { tenant, parent }) {
      vhosts.require(tenant, name, { parent: parent.parent });
      return { ...newRecord(tenant, "ready", { name }), parent, patterns };
    },
  },
  list: { key: "permissions", paging: "none", totalKey: null },
  routes: {
    [`PUT ${path}/:vhost`]: put,
    [`DELETE ${path}/:vhost`]: (call) => {
      const permission = target(permissions, call);
      checkWritable(permission.parent.parent, permission);
      return answerDelete(call, permissions, permission.parent.parent, permission);
    },
  },
  control: {
    parentField: "userId",
    seedDefaults: { configure: ".*", write: ".*", read: ".*" },
    patch: {
      body: v.object({ ...v.partial(patternsSchema).entries, ...failurePatch }),
      apply(permission, { failureReason = permission.failureReason, ...patterns }) {
        Object.assign(permission, { failureReason, patterns: { ...permission.patterns, ...patterns } });
      },
    },
  },
});
