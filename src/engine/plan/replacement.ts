// A replacement destroys before it creates. So its plan checks that the create will be accepted.

import type { Api } from "../../api/api";
import { Failure, isBlank, isKnown, type Schema, UNKNOWN } from "../../framework";
import { valueIn } from "../codec/fields";
import { NO_CATALOG } from "../declare/attributes";
import type { Planning } from "../declare/contexts";
import type { ByName } from "../declare/declaration";
import type { ResourceType } from "../declare/object-type";
import { withApi } from "../provider/boundary";
import { requireSameTenant } from "../provider/tenant";
import { checkReference } from "./references";

export function warnOfUncheckedValues({ noun, attributes }: ResourceType, { config, changed, warn }: Planning<Schema>) {
  const isUnchecked = (name: string) =>
    attributes[name]?.references === NO_CATALOG && changed(name) && config[name] !== null;
  const names = Object.keys(attributes).filter(isUnchecked);
  if (names.length === 0) return;
  warn(
    `The new ${names.join(" and ")} cannot be checked before the old ${noun} is destroyed`,
    `The platform has no catalogue to check it against. If it refuses the value, the old ${noun} is gone by then. Check the spelling, or make the new one first, as a resource of its own.`,
    names[0],
  );
}

/** A plain create that is refused harms nothing, so only a replacement asks the platform first. */
export async function verifyNewObject(type: ResourceType, planning: Planning<Schema>): Promise<void> {
  const { config, prior, planned, privateState, provider, warn } = planning;
  if (provider.platform.unknownSettings.length > 0) return;
  const known = Object.fromEntries(Object.entries(planned).filter(([, value]) => value !== UNKNOWN));

  // Without a refresh, nothing else would stop a new object from being made in the wrong tenant.
  const opened = await planning.ask(async (api) => api);
  if (opened) requireSameTenant(type, prior ?? {}, privateState, opened);

  const questions = Object.entries(type.attributes)
    .filter(([name, { references }]) => references && isKnown(config[name]) && !isBlank(valueIn(config, name)))
    .map(([name]) => async (api: Api) => ({ [name]: await checkReference(type, name, known, api, provider) }));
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
