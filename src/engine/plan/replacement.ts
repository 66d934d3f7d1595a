// A replacement destroys before it creates. So its plan says what is lost, and checks that the create will be accepted.

import * as v from "valibot";
import type { Api } from "../../api/api";
import {
  Failure,
  isBlank,
  isKnown,
  type PrivateState,
  planNote,
  type Report,
  type Schema,
  UNKNOWN,
  type Values,
} from "../../framework";
import { valueIn } from "../codec/fields";
import type { Planning } from "../declare/contexts";
import type { ByName } from "../declare/declaration";
import type { ResourceType } from "../declare/object-type";
import { withApi } from "../provider/boundary";
import { labelOf } from "../provider/explain";
import { checkReference } from "./references";

/**
 * Terraform plans a replacement twice, the second time as if it were a plain create. Under -replace the first plan looks
 * like an update. So each plan of an object that exists leaves this note, and a create that finds it is a replacement.
 */
const existingObject = planNote("existing_v1", v.literal(true));

/** Returns whether this is the second plan of a replacement. */
export function noteReplacement(prior: Values | null, privateState: PrivateState): boolean {
  if (prior) privateState.set(existingObject, true);
  return !prior && privateState.get(existingObject) !== undefined;
}

export function warnOfLoss(type: ResourceType, prior: Values, names: readonly string[], { warn }: Report): void {
  if (!type.loses) return;
  const causes = names.map((name) => [`${name} changes`, type.attributes[name]?.replace].filter(Boolean).join(": "));
  const lost = typeof type.loses === "string" ? type.loses : type.loses(prior);
  warn(
    `This plan replaces the ${labelOf(type, prior)}`,
    `${causes.join(".\n")}.\n\nThat loses ${lost}. To keep the ${type.noun}, undo the change, or add ${names.join(" and ")} to ignore_changes.`,
    names[0],
  );
}

/** A plain create that is refused harms nothing, so only a replacement asks the platform first. */
export async function verifyNewObject(type: ResourceType, planning: Planning<Schema>): Promise<void> {
  const { config, planned, provider, warn } = planning;
  if (provider.platform.unknownSettings.length > 0) return;
  const known = Object.fromEntries(Object.entries(planned).filter(([, value]) => value !== UNKNOWN));

  const questions = Object.entries(type.attributes)
    .filter(([name, { references }]) => references && isKnown(config[name]) && !isBlank(valueIn(config, name)))
    .map(([name, { references = [] }]) => async (api: Api) => ({
      [name]: await checkReference(references, valueIn(config, name), known, api, provider),
    }));
  const ask = (question: (api: Api) => Promise<ByName<Schema, string | false | null> | undefined>) =>
    withApi(planning, { type, verb: "read", known }, ({ api }) => question(api)).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      warn(`The new ${type.noun} could not be checked before the old one is destroyed`, error.detail);
    });
  const { verify } = type;
  const answers = await Promise.all([...questions.map(ask), verify && ask((api) => verify(known, api))]);
  for (const [at, detail] of answers.flatMap((answer) => Object.entries(answer ?? {}))) {
    if (detail) planning.refuse({ summary: `The platform would refuse ${at}`, detail, at });
  }
}
