import type { BoundSchema } from "../../src/engine";
import { ownerOf } from "../../src/framework/attributes";
import { nestedSchema } from "../../src/framework/types";

type Argument = readonly [path: string, attribute: BoundSchema[string]];

/** The arguments of a resource. A nested one is listed by itself only if a change of it replaces the resource. */
function argumentsOf(schema: BoundSchema, prefix = ""): Argument[] {
  return Object.entries(schema)
    .filter(([, { mode }]) => mode !== "computed")
    .flatMap(([name, attribute]): Argument[] => {
      const inner = argumentsOf(nestedSchema(attribute.type) ?? {}, `${prefix}${name}.`);
      return [[prefix + name, attribute], ...inner.filter(([, { replace }]) => replace)];
    });
}

const listed = (all: readonly Argument[]) => all.map(([path]) => `\`${path}\``).join(", ");

/** One line for each reason, with all the arguments that share it. */
function byReason(all: readonly Argument[], reason: "replace" | "unchangeable"): string {
  const reasons = new Set(all.map(([, attribute]) => attribute[reason]));
  return [...reasons].map((text) => `- ${listed(all.filter(([, one]) => one[reason] === text))}: ${text}.`).join("\n");
}

/** Says once, for all the arguments of a resource, what changing them does. */
export function changesSection(schema: BoundSchema): string | undefined {
  const all = argumentsOf(schema);
  if (all.length === 0) return undefined;
  const refused = all.filter(([, { unchangeable }]) => unchangeable);
  const changeable = all.filter(([, { unchangeable }]) => !unchangeable);
  const ownedAs = (owner: ReturnType<typeof ownerOf>) => changeable.filter(([, one]) => ownerOf(one) === owner);
  const [replacing, inPlace] = [ownedAs("create-only"), ownedAs("reconciled")];
  // A deprecated one may be the older name of an argument that does more.
  const local = ownedAs("state-only").filter(([, { deprecated }]) => !deprecated);
  const which = inPlace.length === all.length ? "Every argument" : "Any other argument";
  return [
    "## Changing Arguments",
    replacing.length > 0 && `A change of these **replaces** the resource:\n\n${byReason(replacing, "replace")}`,
    refused.length > 0 && `These **cannot be changed**, and the plan fails:\n\n${byReason(refused, "unchangeable")}`,
    local.length > 0 && `A change of these is only saved in state, and sends no request: ${listed(local)}.`,
    inPlace.length > 0 && `${which} is updated in place.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
