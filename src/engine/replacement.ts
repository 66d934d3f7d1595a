// A replacement destroys before it creates. So its plan says what is lost, and checks that the create will be accepted.
import * as v from "valibot";
import type { Api } from "../api/api";
import { ApiError } from "../api/api-error";
import {
  type Draft,
  isBlank,
  isKnown,
  type Report,
  type ResourceContext,
  type Schema,
  slot,
  type Values,
} from "../framework";
import type { Objection } from "./declaration";
import { labelOf } from "./explain";
import type { ObjectType } from "./object-type";
import type { PlatformProvider } from "./platform";
import { desiredTags, taggingOf, tagsIn } from "./tags";

type Planning = ResourceContext<Schema, PlatformProvider> & Report<Schema>;

/**
 * Terraform plans a replacement twice, the second time as if it were a plain create, and under -replace only the second
 * plan knows of it. So the first one leaves this: how near the existing object is to each inferred limit.
 */
export const existingSizes = slot("planned_over_v1", v.record(v.string(), v.number()));

export function warnOfLoss(type: ObjectType, { prior, replacedBy }: Draft<Schema>, { warn }: Report): void {
  const names = replacedBy();
  if (!prior || !type.loses || names.length === 0) return;
  const causes = names.map((name) => {
    const reason = type.attributes[name]?.replace;
    return reason ? `${name} changes: ${reason}` : `${name} changes`;
  });
  const lost = typeof type.loses === "string" ? type.loses : type.loses(prior);
  warn(
    `This plan replaces the ${labelOf(type, prior)}`,
    `${causes.join(".\n")}.\n\nThat loses ${lost}. To keep the ${type.noun}, undo the change or name ${names.join(" and ")} in ignore_changes.`,
    names[0],
  );
}

export async function checkCreate(type: ObjectType, draft: Draft<Schema>, planning: Planning): Promise<void> {
  const { prior, config, planned } = draft;
  const { privateState, provider } = planning;
  const hasChecks = type.inferredLimits || type.verify || Object.values(type.attributes).some(({ verify }) => verify);
  if (!hasChecks) return;
  if (prior) privateState.set(existingSizes, sizesOf(type, prior, tagsIn(prior.tags_all) ?? new Map()));
  if (prior && draft.replacedBy().length === 0) return;

  const existing = privateState.get(existingSizes);
  const isStrict = existing !== undefined && provider.platform.strictReplacement;
  const report = ({ summary, detail, at }: Objection<Schema>, isError: boolean) => {
    if (!isError) return planning.warn(summary, detail, at);
    const harm = `This plan would destroy the ${type.noun} and then fail to make the new one. If the check is wrong, set strict_replacement = false on the provider.`;
    planning.error(summary, `${detail}\n\n${harm}`, at);
  };

  const tags = desiredTags(new Map(), null, tagsIn(config.tags), taggingOf(planning));
  const sizes = sizesOf(type, config, tags);
  for (const { attribute, most, unit } of type.inferredLimits ?? []) {
    const size = sizes[attribute] ?? 0;
    if (size <= most) continue;
    const detail = `${attribute} has ${size} ${unit}, and the platform probably takes at most ${most}.`;
    // An object that was made with as much shows that the platform takes it.
    const isError = isStrict && size > (existing[attribute] ?? 0);
    report({ summary: `The platform may refuse this much in ${attribute}`, detail, at: attribute }, isError);
  }

  // A plain create that is refused harms nothing, so it is planned without a request.
  if (!existing || provider.platform.unknownSettings.length > 0) return;
  const api = await provider.platform.api(planning);
  for (const objection of await askPlatform(type, config, planned, api, planning)) report(objection, isStrict);
}

function sizesOf({ inferredLimits = [] }: ObjectType, values: Values, tags: ReadonlyMap<string, string>) {
  return Object.fromEntries(inferredLimits.map(({ attribute, measure }) => [attribute, measure(values, tags) ?? 0]));
}

async function askPlatform(type: ObjectType, config: Values, planned: Values, api: Api, { warn }: Report) {
  const asked = Object.entries(type.attributes).map(async ([name, attribute]) => {
    const value = config[name] ?? null;
    const detail = attribute.verify && isKnown(value) && !isBlank(value) && (await attribute.verify(value, api));
    return detail ? { summary: `The platform would refuse ${name}`, detail, at: name } : undefined;
  });
  const outcomes = await Promise.allSettled([...asked, type.verify?.(planned, api)]);
  return outcomes.flatMap((outcome) => {
    if (outcome.status === "fulfilled") return outcome.value ?? [];
    if (!(outcome.reason instanceof ApiError)) throw outcome.reason;
    warn(`The new ${type.noun} could not be checked before the old one is destroyed`, outcome.reason.message);
    return [];
  });
}
