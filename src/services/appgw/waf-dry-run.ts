// A dry run replays recent requests against a policy's draft. The platform publishes no draft without one.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { type Limit, pollUntil } from "../../api/poll";
import { asSentence } from "../../api/redact";
import { many, numberOrZero, someText, textOrEmpty } from "../../api/shapes";

const SAMPLES_SHOWN = 10;

const Sample = v.object({
  method: textOrEmpty,
  host: textOrEmpty,
  path: textOrEmpty,
  matchedSecRuleId: numberOrZero,
  matchedRuleKey: textOrEmpty,
  occurrenceCount: numberOrZero,
});

const DryRun = v.object({
  id: someText,
  contentHash: textOrEmpty,
  status: textOrEmpty,
  requestsSampled: numberOrZero,
  newlyBlocked: numberOrZero,
  newlyAllowed: numberOrZero,
  sample: many(Sample),
  error: textOrEmpty,
});
export type DryRun = v.InferOutput<typeof DryRun>;

const hasEnded = ({ status }: DryRun) => status === "completed" || status === "failed";

function awaitEnd(api: Api, path: string, id: string, limit: Limit): Promise<DryRun> {
  return pollUntil(api, limit, {
    unannounced: true,
    describe: () =>
      `The dry run ${id} had not ended, and nothing was published. It cannot end on a gateway that has never had a config apply, so make the publication depend on one.`,
    async look(bounded) {
      const listed = await bounded.find(path, v.object({ dryRuns: many(DryRun) }));
      return listed?.dryRuns.find((one) => sameId(one.id, id) && hasEnded(one));
    },
  });
}

export async function dryRun(api: Api, policyPath: string, limit: Limit): Promise<DryRun> {
  const path = `${policyPath}/dry-runs`;
  const started = (await api.send({ method: "POST", path, repeatable: true })).parse(DryRun);
  const run = hasEnded(started) ? started : await awaitEnd(api, path, started.id, limit);
  if (run.status === "completed") return run;
  throw new ApiError(
    `${asSentence(`The dry run ${run.id} failed${run.error && `: ${run.error}`}`)} Nothing was published.`,
  );
}

function describeBlocked({ newlyBlocked, requestsSampled, sample }: DryRun): string {
  const lines = sample
    .toSorted((a, b) => b.occurrenceCount - a.occurrenceCount)
    .slice(0, SAMPLES_SHOWN)
    // Anyone on the internet can choose these words, so they are quoted.
    .map((one) => {
      const request = JSON.stringify(`${one.method} ${one.host}${one.path}`.slice(0, 200));
      return `\n  ${one.occurrenceCount} x ${request}, by rule ${one.matchedRuleKey || one.matchedSecRuleId}`;
    });
  return `The draft blocks ${newlyBlocked} of ${requestsSampled} recent requests that passed before.${lines.join("")}`;
}

/** Throws unless the draft may be published. `most` is null if the configuration sets no limit. */
export function judgeDryRun(run: DryRun, most: number | null): { summary: string; detail: string } | undefined {
  if (run.newlyBlocked > (most ?? 0)) {
    throw new ApiError(
      `${describeBlocked(run)}\n\nmax_newly_blocked allows ${most ?? 0}, so nothing was published. Fix the rules, or raise it if these should be blocked.`,
    );
  }
  if (run.newlyBlocked > 0) return { summary: "The WAF policy blocks more than before", detail: describeBlocked(run) };
  if (run.requestsSampled > 0) return undefined;
  const cause = "The gateway has had no requests to replay, so the dry run shows nothing about the draft.";
  if (most === null) return { summary: "The WAF policy was published untried", detail: cause };
  throw new ApiError(
    `${cause} max_newly_blocked cannot be checked, so nothing was published. Send it some traffic, or leave max_newly_blocked out for now.`,
  );
}
