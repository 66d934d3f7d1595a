import * as v from "valibot";
import { Router } from "../http/router";
import type { Kind } from "../kind/kind";
import { invalid, parse, raise, requiredText } from "../platform/refusal";
import { json, noContent } from "../platform/reply";
import type { ControlCall, ObjectRoutes } from "./control-request";

const lookAlikeSchema = v.strictObject({
  path: requiredText,
  body: v.nullish(v.unknown(), {}),
  createdAt: v.optional(v.string()),
});

export function objectRoutes(kinds: Map<string, Kind>): ObjectRoutes {
  const byCreatePath = new Router<Kind>();
  for (const kind of kinds.values()) byCreatePath.add(`POST ${kind.createPath}`, kind);

  const named = ({ params: [name = ""] }: ControlCall) =>
    kinds.get(name)?.control ?? raise(invalid("kind", `${name} is not one of ${[...kinds.keys()].join(", ")}`));
  const idIn = ({ params }: ControlCall) => params[1] ?? "";

  return {
    "GET /objects": (call) =>
      json(Object.fromEntries([...kinds].map(([name, kind]) => [name, kind.control.list(call)]))),
    "GET /objects/:kind": (call) => json(named(call).list(call)),
    "POST /objects/:kind": (call) => json(named(call).seed(call, call.body), 201),
    "GET /objects/:kind/:id{.+}": (call) => json(named(call).get(call, idIn(call))),
    "PATCH /objects/:kind/:id{.+}": (call) => json(named(call).patch(call, idIn(call), call.body)),
    "DELETE /objects/:kind/:id{.+}": (call) => {
      named(call).remove(call, idIn(call));
      return noContent();
    },
    "POST /remake/:kind/:id{.+}": (call) => json(named(call).remake(call, idIn(call)), 201),
    "POST /look-alikes": (call) => {
      const { path, body, createdAt } = parse(lookAlikeSchema, call.body);
      const { handler: kind, params } =
        byCreatePath.match("POST", path.replace(/^(\/api)?(\/v1\/tenants\/[^/]+)?/, "")) ??
        raise(invalid("path", `no kind is created at ${path}`));
      return json(kind.control.imitate(call, params, body, createdAt), 201);
    },
  };
}
