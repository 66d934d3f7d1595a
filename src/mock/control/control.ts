import { Hono } from "hono";
import * as v from "valibot";
import { noContent } from "../http/call";
import { OPERATION_ENDINGS } from "../platform/faults";
import type { Spell } from "../platform/ids";
import { type Operation, operationWire } from "../platform/operations";
import { invalid, parse, Refusal, raise, wholeNumber } from "../platform/refusal";
import { readSettings } from "../platform/settings";
import { bodyOf, type ControlEnv, scopeOf } from "./control-request";
import { objectControl } from "./objects";

const loginSchema = v.strictObject({ lifetime: v.optional(wholeNumber(-(2 ** 31), 2 ** 31 - 1)) });

const operationView = (operation: Operation, spell: Spell) => ({
  ...operationWire(operation, spell),
  action: operation.action,
  objectId: spell(operation.type.prefix, operation.subjectId),
  held: operation.held,
  acceptedAt: operation.acceptedAt,
  finishedAt: operation.finishedAt ?? null,
});

export function createControl() {
  return new Hono<ControlEnv>()
    .basePath("/_mock")
    .route("/", objectControl())
    .get("/tenants", (context) => {
      const { spell } = scopeOf(context);
      return context.json(
        context.env.cloud.tenants.map(({ id, name, apiKey }) => ({ id: spell("ten", id), name, apiKey })),
      );
    })

    .get("/requests", ({ env: { cloud } }) =>
      Response.json(cloud.requests.list(), { headers: { "Mock-Dropped-Requests": String(cloud.requests.dropped()) } }),
    )
    .delete("/requests", ({ env }) => {
      env.cloud.requests.clear();
      return noContent();
    })

    .get("/operations", (context) => {
      const { tenant, spell } = scopeOf(context);
      const operations = context.env.cloud.operations.history.filter((operation) => operation.tenant === tenant);
      return Response.json(operations.map((operation) => operationView(operation, spell)));
    })
    .post("/operations/:id/finish", async (context) => {
      const { operations } = context.env.cloud;
      const { spell } = scopeOf(context);
      const id = context.req.param("id");
      const operation = operations.find(id) ?? raise(invalid("id", `there is no operation ${id}`));
      const body = bodyOf(context);
      const ending = Object.keys(body).length > 0 ? parse(v.variant("kind", OPERATION_ENDINGS), body) : undefined;
      if (ending && operation.finishedAt) throw invalid("id", `the operation is already ${operation.status}`);
      await operations.release(operation, ending);
      return Response.json(operationView(operation, spell));
    })
    .post("/settle", async ({ env }) => {
      await env.cloud.operations.settle();
      return noContent();
    })

    .get("/settings", ({ env }) => Response.json(env.cloud.settings))
    .patch("/settings", (context) => {
      const { settings } = context.env.cloud;
      return Response.json(Object.assign(settings, readSettings({ ...settings, ...bodyOf(context) })));
    })

    .get("/faults", ({ env }) => Response.json(env.cloud.faults.list()))
    .post("/faults", (context) => {
      const { cloud, body } = context.env;
      cloud.faults.add(Array.isArray(body) ? body : bodyOf(context));
      return Response.json(cloud.faults.list(), { status: 201 });
    })
    .delete("/faults", ({ env }) => {
      env.cloud.faults.clear();
      return noContent();
    })

    .get("/streams", ({ env }) => Response.json({ open: env.cloud.events.streams.size }))
    .post("/streams/resync", ({ env }) => {
      for (const stream of env.cloud.events.streams) stream.send("event: resync\ndata: {}");
      return noContent();
    })
    .delete("/streams", ({ env }) => {
      for (const stream of env.cloud.events.streams) stream.end();
      return noContent();
    })

    .post("/logins", (context) => {
      const { lifetime } = parse(loginSchema, bodyOf(context));
      return context.json(context.env.cloud.logins.mint(lifetime), 201);
    })
    .post("/logins/expire", ({ env: { cloud } }) => {
      cloud.logins.expireAccessTokens();
      for (const stream of cloud.events.streams) if (stream.isBearer) stream.end();
      return noContent();
    })

    .post("/reset", ({ env }) => {
      env.reset();
      return noContent();
    })
    .notFound((context) =>
      context.json({ error: `${context.req.method} ${context.req.path} is no control route` }, 400),
    )
    .onError((error, context) => context.json({ error: error.message }, error instanceof Refusal ? 400 : 500));
}
