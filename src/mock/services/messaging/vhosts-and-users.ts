import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { list } from "../../http/list";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import type { Store } from "../../kind/store";
import { newUuid } from "../../platform/random";
import { newRecord } from "../../platform/record";
import { invalidInput, parse, requiredText } from "../../platform/refusal";
import { json } from "../../platform/reply";
import type { Tenant } from "../../platform/tenant";
import { hostname } from "../managed/shared";
import { answerDelete, answerWrite, checkWritable, failurePatch, progressWire, refused } from "./changes";
import { permissionsOn, permissionWire } from "./permissions";
import { type Broker, brokers, permissions, type User, users, type Vhost, vhosts } from "./records";
import { settings } from "./settings";

const body = v.object({ name: v.pipe(v.string(), v.regex(/^[A-Za-z\d][\w.-]{0,63}$/, "is not a valid name")) });
const wire = (object: Vhost | User) => ({ name: object.name, ...progressWire(object) });

function newObject<T extends Vhost>(store: Store<T>, tenant: Tenant, parent: Broker, name: string): Vhost {
  const { noun } = store.options;
  const siblings = store.all(tenant, parent);
  if (siblings.some((other) => other.name.toLowerCase() === name.toLowerCase())) {
    throw refused("OBJECT_EXISTS", `a ${noun} named ${name} exists`);
  }
  if (siblings.length >= settings.of(tenant).messagingObjectLimit) {
    throw refused("OBJECT_LIMIT_REACHED", `the instance has ${siblings.length} ${noun}s`);
  }
  return { ...newRecord(tenant, "pending", { name }), parent };
}

function newUser(tenant: Tenant, broker: Broker, name: string): User {
  if (["guest", "__direct", "admin"].includes(name.toLowerCase())) throw invalidInput(`the name ${name} is reserved`);
  return { ...newObject(users, tenant, broker, name), password: `mock-${newUuid(tenant.settings)}` };
}

function writeRoutes<T extends Vhost>(
  store: Store<T>,
  path: string,
  make: (tenant: Tenant, broker: Broker, name: string) => T,
  permissionsOf: (tenant: Tenant, object: T) => unknown[],
): Routes {
  return {
    [`POST ${path}`]: (call) => {
      const broker = target(brokers, call);
      const { name } = parse(body, call.body);
      checkWritable(broker);
      return answerWrite(call, store, {
        broker,
        object: store.add(call.tenant, make(call.tenant, broker, name)),
        wire,
      });
    },
    [`DELETE ${path}/:name`]: (call) => {
      const object = target(store, call);
      checkWritable(object.parent, object);
      if (permissionsOf(call.tenant, object).length > 0) throw refused("OBJECT_IN_USE", "a permission names it");
      return answerDelete(call, store, object.parent, object);
    },
  };
}

function credentials(call: Call) {
  const { parent: broker, name, password, status } = target(users, call);
  if (status !== "ready") throw refused("OBJECT_NOT_READY", `the user is ${status}`);
  return json({
    host: broker.tlsEnabled ? hostname(call.tenant, broker, "mq") : broker.port.address,
    amqpPort: broker.requireTls ? undefined : 5672,
    amqpsPort: broker.tlsEnabled ? 5671 : undefined,
    username: name,
    password,
  });
}

const VHOSTS = "/messaging/:broker/vhosts";
const USERS = "/messaging/:broker/users";
const newVhost = (tenant: Tenant, broker: Broker, name: string) => newObject(vhosts, tenant, broker, name);

export const vhostKind = kind(vhosts, {
  name: "messagingVhosts",
  path: VHOSTS,
  wire,
  create: {
    seedOnly: true,
    body,
    make: ({ name }, { tenant, parent }) => newVhost(tenant, parent, name),
    readyStatus: "ready",
  },
  list: { key: "vhosts" },
  routes: {
    ...writeRoutes(vhosts, VHOSTS, newVhost, permissionsOn),
    [`GET ${VHOSTS}/:name/permissions`]: (call) =>
      list(call, permissionsOn(call.tenant, target(vhosts, call)), permissionWire, {
        key: "permissions",
        paging: "none",
        totalKey: null,
      }),
  },
  control: {
    parentField: "instanceId",
    seedDefaults: { name: "seeded" },
    patch: { body: v.object(failurePatch), apply: (vhost, fields) => Object.assign(vhost, fields) },
  },
});

export const userKind = kind(users, {
  name: "messagingUsers",
  path: USERS,
  wire,
  create: {
    seedOnly: true,
    body,
    make: ({ name }, { tenant, parent }) => newUser(tenant, parent, name),
    readyStatus: "ready",
  },
  list: { key: "users" },
  routes: {
    ...writeRoutes(users, USERS, newUser, (tenant, user) => permissions.all(tenant, user)),
    [`GET ${USERS}/:name/credentials`]: credentials,
  },
  control: {
    parentField: "instanceId",
    hidden: ({ password }) => ({ password }),
    seedDefaults: { name: "seeded" },
    patch: {
      body: v.object({ ...failurePatch, password: v.optional(requiredText) }),
      apply: (user, fields) => Object.assign(user, fields),
    },
  },
});
