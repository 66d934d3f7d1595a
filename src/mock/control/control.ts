import * as v from "valibot";
import { OPERATION_ENDINGS } from "../platform/faults";
import type { Spell } from "../platform/ids";
import { type Operation, operationWire } from "../platform/operation";
import { invalid, parse, raise, wholeNumber } from "../platform/refusal";
import { json, noContent, type Reply } from "../platform/reply";
import { bodyOf, type ControlRequest, type ControlRoutes, scopeOf } from "./control-request";

const loginSchema = v.strictObject({ lifetime: v.optional(wholeNumber(-(2 ** 31), 2 ** 31 - 1)) });
const endingSchema = v.variant("kind", OPERATION_ENDINGS);

const operationView = (operation: Operation, spell: Spell) => ({
  ...operationWire(operation, spell),
  action: operation.action,
  objectId: spell(operation.type.prefix, operation.subjectId),
  held: operation.held,
  acceptedAt: operation.acceptedAt,
  finishedAt: operation.finishedAt ?? null,
});

/** A route that has nothing to say. */
const command =
  (run: (request: ControlRequest) => unknown) =>
  async (request: ControlRequest): Promise<Reply> => {
    await run(request);
    return noContent();
  };

/** The control routes that are not about objects. */
export const CONTROL_ROUTES: ControlRoutes = {
  "GET /tenants": (request) => {
    const { spell } = scopeOf(request);
    return json(request.cloud.tenants.map(({ id, name, apiKey }) => ({ id: spell("ten", id), name, apiKey })));
  },

  "GET /requests": ({ cloud: { requests } }) =>
    json(requests.list(), 200, { "mock-dropped-requests": String(requests.dropped()) }),
  "DELETE /requests": command(({ cloud }) => cloud.requests.clear()),

  "GET /operations": (request) => {
    const { tenant, spell } = scopeOf(request);
    const operations = request.cloud.operations.history.filter((operation) => operation.tenant === tenant);
    return json(operations.map((operation) => operationView(operation, spell)));
  },
  "POST /operations/:id/finish": async (request) => {
    const { operations } = request.cloud;
    const { spell } = scopeOf(request);
    const [id = ""] = request.params;
    const operation = operations.find(id) ?? raise(invalid("id", `there is no operation ${id}`));
    const body = bodyOf(request);
    const ending = Object.keys(body).length > 0 ? parse(endingSchema, body) : undefined;
    if (ending && operation.finishedAt) throw invalid("id", `the operation is already ${operation.status}`);
    await operations.release(operation, ending);
    return json(operationView(operation, spell));
  },
  "POST /settle": command(({ cloud }) => cloud.settle()),

  "GET /settings": ({ cloud }) => json(cloud.settings),
  "PATCH /settings": (request) => json(request.cloud.changeSettings(bodyOf(request))),

  "GET /faults": ({ cloud }) => json(cloud.faults.list()),
  "POST /faults": (request) => {
    const { cloud, body } = request;
    cloud.faults.add(Array.isArray(body) ? body : bodyOf(request));
    return json(cloud.faults.list(), 201);
  },
  "DELETE /faults": command(({ cloud }) => cloud.faults.clear()),

  "GET /streams": ({ cloud }) => json({ open: cloud.events.streams.size }),
  "POST /streams/resync": command(({ cloud }) => {
    for (const stream of cloud.events.streams) stream.send("event: resync\ndata: {}");
  }),
  "DELETE /streams": command(({ cloud }) => {
    for (const stream of cloud.events.streams) stream.end();
  }),

  "POST /logins": (request) => json(request.cloud.logins.mint(parse(loginSchema, bodyOf(request)).lifetime), 201),
  "POST /logins/expire": command(({ cloud }) => {
    cloud.logins.expireAccessTokens();
    for (const stream of cloud.events.streams) if (stream.isBearer) stream.end();
  }),

  "POST /reset": command(({ reset }) => reset()),
};
