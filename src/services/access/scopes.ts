import * as v from "valibot";
import { listOnce } from "../../api/paging";
import { text, textOrEmpty } from "../../api/shapes";
import { computed, listOf, lookup, object, string } from "../../engine";

const SCOPES = { path: "/v1/scopes", key: "scopes", item: v.object({ scope: text, description: textOrEmpty }) };

const scope = object({
  scope: computed(string, "Name of the scope, such as `compute:read`."),
  service: computed(string, "The part before the first colon."),
  description: computed(string, "What the scope allows."),
});

export const scopesLookup = lookup({
  noun: "scopes",
  doc: "The scopes that API keys from before the platform had policies may have. A new key gets its rights from policies instead.",
  attributes: { scopes: computed(listOf(scope), "The scopes, in the platform's order.") },
  async read(_, api) {
    // The platform lists the wildcard, and gives it to no key.
    const rows = (await listOnce(api, SCOPES)).filter((row) => row.scope !== "*");
    return { scopes: rows.map((row) => ({ ...row, service: row.scope.replace(/:.*/s, "") })) };
  },
});
