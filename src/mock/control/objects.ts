import { type Context, Hono } from "hono";
import * as v from "valibot";
import { imageWire } from "../compute/catalog-routes";
import { addPort, findGroups } from "../compute/ports";
import { noContent } from "../http/call";
import { DEFAULT_IMAGE } from "../platform/catalog";
import { newUuid } from "../platform/random";
import { invalid, optionalText, parse, raise, requiredText } from "../platform/refusal";
import { timestamp } from "../platform/tenant";
import { instances, sshKeys } from "./compute-kinds";
import { bodyOf, type ControlEnv, scopeOf } from "./control-request";
import { gateways, publicIps, securityGroupRules, securityGroups, subnets, vpcs } from "./network-kinds";
import { routes } from "./route-kind";
import { snapshots, volumes } from "./storage-kinds";

const KINDS = new Map(
  Object.entries({
    instances,
    vpcs,
    subnets,
    gateways,
    routes,
    securityGroups,
    securityGroupRules,
    sshKeys,
    publicIps,
    volumes,
    snapshots,
  }),
);

const portSchema = v.strictObject({ subnetId: optionalText, securityGroupIds: v.optional(v.array(v.string()), []) });
const imageSchema = v.strictObject({
  name: requiredText,
  osDistro: optionalText,
  osVersion: optionalText,
  status: v.optional(requiredText, "active"),
});

function addressed(context: Context<ControlEnv>) {
  const { kind: name = "", id = "" } = context.req.param();
  const kind = KINDS.get(name) ?? raise(invalid("kind", `${name} is not one of ${[...KINDS.keys()].join(", ")}`));
  return { ...scopeOf(context), kind, id };
}

export function objectControl() {
  return new Hono<ControlEnv>()
    .get("/objects", (context) => {
      const { tenant, spell } = scopeOf(context);
      return context.json(Object.fromEntries([...KINDS].map(([name, kind]) => [name, kind.list(tenant, spell)])));
    })
    .get("/objects/:kind", (context) => {
      const { tenant, spell, kind } = addressed(context);
      return Response.json(kind.list(tenant, spell));
    })
    .post("/objects/:kind", (context) => {
      const { tenant, spell, kind } = addressed(context);
      return Response.json(kind.seed(tenant, spell, bodyOf(context)), { status: 201 });
    })
    .post("/objects/instances/:id/ports", (context) => {
      const { tenant, spell } = scopeOf(context);
      const instance = tenant.instances.require(context.req.param("id"));
      const { subnetId, securityGroupIds } = parse(portSchema, bodyOf(context));
      const subnet = subnetId ? tenant.subnets.require(subnetId) : undefined;
      const port = addPort(tenant, instance, {
        vpc: subnet?.vpc,
        subnet,
        groups: findGroups(tenant, securityGroupIds),
      });
      return context.json({ portId: spell("nic", port.id), privateIp: port.address }, 201);
    })
    .get("/objects/:kind/:id{.+}", (context) => {
      const { tenant, spell, kind, id } = addressed(context);
      return Response.json(kind.get(tenant, spell, id));
    })
    .patch("/objects/:kind/:id{.+}", (context) => {
      const { tenant, spell, kind, id } = addressed(context);
      return Response.json(kind.patch(tenant, spell, id, bodyOf(context)));
    })
    .delete("/objects/:kind/:id{.+}", (context) => {
      const { tenant, kind, id } = addressed(context);
      kind.remove(tenant, id);
      return noContent();
    })
    .post("/images", (context) => {
      const { tenant, spell } = scopeOf(context);
      const fields = parse(imageSchema, bodyOf(context));
      const image = {
        ...DEFAULT_IMAGE,
        ...fields,
        id: newUuid(tenant.settings),
        createdAt: timestamp(tenant.settings),
      };
      tenant.images.set(image.id, image);
      return Response.json(imageWire(image, spell, tenant), { status: 201 });
    });
}
