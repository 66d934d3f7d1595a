import type { Limit } from "../../api/poll";
import { block, isObject, optional, string, type Values } from "../../framework";
import { textIn } from "../codec/fields";
import { checkDuration, type Duration, parseDuration } from "./duration";

export type Verb = "create" | "update" | "delete";
export type DefaultTimeouts = { readonly [V in Verb]: Duration };

export const allTimeouts = (duration: Duration): DefaultTimeouts => ({
  create: duration,
  update: duration,
  delete: duration,
});

export function timeoutsBlock(defaults: DefaultTimeouts) {
  const limit = (verb: Verb) =>
    optional(
      string,
      `How long the ${verb} may wait for each of its steps, such as \`45m\` or \`1h30m\`. Defaults to \`${defaults[verb]}\`.`,
      {
        check: checkDuration,
        local: true,
      },
    );
  const attributes = { create: limit("create"), update: limit("update"), delete: limit("delete") };
  return block(attributes, "How long to wait for the platform.", { local: true });
}

/** `setting` names where the duration comes from. Zero stands for the default, as it does in the vendor's provider. */
export function limitFor(setting: string, configured: string | null | undefined, fallback: Duration): Limit {
  const duration = configured && parseDuration(configured) ? configured : fallback;
  return { ms: parseDuration(duration) ?? 0, label: `${duration} (${setting})` };
}

/** A write that takes no time shows its effect as soon as reads have caught up. */
const SYNCHRONOUS_LIMIT = "20s";

/** The limit on one wait of a resource. It only names `timeouts` if the type has that block. */
export function waitLimit(
  defaults: DefaultTimeouts | undefined,
  verb: Verb,
  known: Values,
  fallback?: Duration,
): Limit {
  const duration = fallback ?? defaults?.[verb] ?? SYNCHRONOUS_LIMIT;
  if (!defaults) return { ms: parseDuration(duration) ?? 0, label: duration };
  const block = known.timeouts ?? null;
  return limitFor(`timeouts.${verb}`, isObject(block) ? textIn(block, verb) : null, duration);
}
