import { pages } from "../api/paging";
import { listing as declareListing, mapOf, openPrivateState, optional, string } from "../framework";
import type { AnyObjectType } from "./object-type";
import type { PlatformProvider } from "./platform";
import { observeAll } from "./refresh";

const filters = {
  name: optional(string, "Only objects with exactly this name. For a public IP, that is its address."),
  tags: optional(mapOf(string), "Only objects that have all of these tags."),
};

const NOTHING_KNOWN = { id: null, tags: null, tags_all: null, timeouts: null };

/** Each object is given as an import would leave it, so the configuration generated from it replaces nothing. */
export const listing = (type: AnyObjectType) =>
  type.listed &&
  declareListing<typeof filters, PlatformProvider>({
    attributes: filters,
    async *run({ name, tags }, context) {
      if (!type.listed) return;
      const api = await context.provider.platform.api(context);
      for await (const { items } of pages(api, type.listed)) {
        for (const object of items) {
          const tagged = [...(tags ?? [])].every(([key, value]) => object.tags?.get(key) === value);
          if (!tagged || (name !== null && object.name !== name)) continue;
          const reading = { ...context, warn: () => {}, api, privateState: openPrivateState(), importing: true };
          yield { name: object.name ?? object.id, state: observeAll(type, object, NOTHING_KNOWN, reading) };
        }
      }
    },
  });
