import type { Spellings } from "../platform/spellings";
import type { Handler } from "./call";

/** Their keys are the customer's, and may be the name of a field by chance. */
const FREE_FORM =
  /^(tags|resourceTags|metadata|labels|insertHeaders|(type|engine)Config|(request|response)HeadersSet)$/;

function respelled(value: unknown, spellings: Spellings): unknown {
  if (Array.isArray(value)) return value.map((item) => respelled(item, spellings));
  if (typeof value !== "object" || value === null) return value;
  const owner: Record<string, unknown> = { ...value };
  const fields = Object.entries(owner).map(([name, field]) => {
    const inner = respelled(field, FREE_FORM.test(name) ? {} : spellings);
    return [name, Object.hasOwn(spellings, name) ? spellings[name]?.(inner, owner) : inner];
  });
  return Object.fromEntries(fields.reverse());
}

/** Under the `respell` setting, an answer has those spellings, its keys in another order, and other white space. */
export function respelling(handle: Handler, spellings: Spellings | undefined): Handler {
  if (!spellings) return handle;
  return (call) => {
    const reply = handle(call);
    if (!call.cloud.settings.respell || typeof reply.body !== "string" || !reply.body) return reply;
    return { ...reply, body: JSON.stringify(respelled(JSON.parse(reply.body), spellings), null, 1) };
  };
}
