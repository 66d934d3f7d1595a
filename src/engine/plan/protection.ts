// Stored data is replaced only with consent, and a protected object is not destroyed at all.

import { bool, optional, type Schema, UNKNOWN, type Values } from "../../framework";
import { typeNamesIn } from "../declare/attributes";
import type { Objection, Planning, Reading } from "../declare/contexts";
import type { ResourceType } from "../declare/object-type";
import { labelOf } from "../provider/explain";
import { existingObject } from "./existing-object";
import { TO_DESTROY } from "./refusals";

const deletion_protection = optional(
  bool,
  "If `true`, the provider refuses to destroy or replace the resource, even after its block is removed. To lift the protection, apply `false` first. It only binds Terraform: the portal can still delete the object.",
  { local: true },
);

const allow_data_loss = optional(
  bool,
  "Set to `true` to allow an edit that replaces the resource and so loses its data. Remove it afterwards. A destroy and `-replace` do not need it.",
  { local: true },
);

export const protectionAttributes = ({ protection }: ResourceType): Schema => ({
  ...(protection && { deletion_protection }),
  ...(protection === "data" && { allow_data_loss }),
});

export const isProtected = (values: Values | null): boolean => values?.deletion_protection === true;

export const protectedFrom = (what: "destroyed" | "replaced", label: string): Objection<Schema> => ({
  summary: `The ${label} is protected, and cannot be ${what}`,
  detail: `It has deletion_protection = true. To have it ${what}, set deletion_protection = false and apply that change by itself. If its block is gone, put the block back first.`,
});

/**
 * A value that is not known yet may turn out the same, so it is no reason to lose data. If it turns out to differ, the
 * apply plans again and stops there. The ID of an object that is not known yet is always a new one.
 */
export function deferUnknownValues(type: ResourceType, { planned, replaces, adopt }: Planning<Schema>): void {
  if (type.protection !== "data") return;
  for (const [name, { mode, references, unchangeable }] of Object.entries(type.attributes)) {
    if (mode === "computed" || !replaces(name) || planned[name] !== UNKNOWN || typeNamesIn(references).length > 0)
      continue;
    if (unchangeable || planned.allow_data_loss !== true) adopt(name);
  }
}

const lossOf = ({ loses }: ResourceType, prior: Values) => (typeof loses === "function" ? loses(prior) : loses);

/** Says what a replacement loses. That is an error if it is stored data, an edit is the cause, and there is no consent. */
export function reportLoss(type: ResourceType, prior: Values, causes: readonly string[], planning: Planning<Schema>) {
  const { planned, provider, error, warn } = planning;
  const { noun, attributes } = type;
  if (!type.loses) return;
  const reasons = causes.map((name) => [`${name} changes`, attributes[name]?.replace].filter(Boolean).join(": "));
  const detail = `${reasons.join(".\n")}.\n\nThat loses ${lossOf(type, prior)}. To keep the ${noun}, undo the change, or add ${causes.join(" and ")} to ignore_changes.`;

  const isEdit = causes.some((name) => attributes[name]?.mode !== "computed");
  const needsConsent = type.protection === "data" && isEdit && planned.allow_data_loss !== true;
  if (!needsConsent || !provider.platform.strictReplacement)
    return warn(`This plan replaces the ${labelOf(type, prior)}`, detail, causes[0]);
  error(
    `This change would replace the ${labelOf(type, prior)} and lose its data`,
    `${detail} To replace it all the same, set allow_data_loss = true on this resource. ${TO_DESTROY}`,
    causes[0],
  );
}

/** Terraform drops the warnings of the only plan that knows of -replace, so the delete has to say what it loses. */
export function warnOfForcedLoss(type: ResourceType, prior: Values, { privateState, warn }: Reading<Schema>): void {
  if (!type.loses || privateState.get(existingObject)?.isReplaced !== false) return;
  const detail = `-replace or replace_triggered_by asked for it. That loses ${lossOf(type, prior)}.`;
  warn(`This apply replaces the ${labelOf(type, prior)}`, detail);
}
