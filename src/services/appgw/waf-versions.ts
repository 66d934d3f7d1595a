// A policy's draft and its published version.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { flag, many, numberOrZero, textOrEmpty, textOrNull } from "../../api/shapes";
import { fillPath } from "../../engine";
import { POLICY } from "./common";

export const policyPath = (policy: { gateway_id: string | null; policy_id: string | null }): string =>
  fillPath(POLICY, policy);

export const Version = v.object({
  version: numberOrZero,
  contentHash: textOrEmpty,
  publishedAt: textOrNull,
  effectiveMode: textOrNull,
  hasUnpublishedChanges: flag,
});

/** The reply of `/draft` or `/versions/active`. */
export const Content = v.pipe(
  v.object({ version: Version, rules: many(v.object({ ruleKey: textOrEmpty, owner: textOrEmpty, optedOut: flag })) }),
  v.transform(({ version, rules }) => ({
    ...version,
    optOuts: rules
      .filter(({ owner, optedOut }) => owner === "platform" && optedOut)
      .map(({ ruleKey }) => ruleKey)
      .sort(),
  })),
);
export const findActive = (api: Api, policy: Parameters<typeof policyPath>[0]) =>
  api.find(`${policyPath(policy)}/versions/active`, Content);

export const readDraft = (api: Api, policy: Parameters<typeof policyPath>[0]) =>
  api.get(`${policyPath(policy)}/draft`, Content);

export type Content = v.InferOutput<typeof Content>;
