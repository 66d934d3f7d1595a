import { type Api, bindApi, type Connection } from "../../api/api";
import { ApiError } from "../../api/api-error";
import type { Limit } from "../../api/poll";
import type { Values } from "../../framework";
import { sleep } from "../../runtime/abort";
import type { RefusalPattern } from "../declare/declaration";
import type { ResourceType } from "../declare/object-type";

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 5000;
/** Also for a type whose writes take no time. */
const LEAST_PATIENCE_MS = 30_000;

export function isRefusal(error: unknown, { status, code, reason, message }: RefusalPattern): boolean {
  if (!(error instanceof ApiError) || error.facts.status === undefined) return false;
  const { facts } = error;
  return (
    (status === undefined || facts.status === status) &&
    (code === undefined || facts.code?.toLowerCase() === code.toLowerCase()) &&
    (reason === undefined || facts.details?.reason === reason) &&
    (message?.test(error.message) ?? true)
  );
}

/** An API that follows the type's `retries`. */
export function withRetries(
  api: Api,
  type: Pick<ResourceType, "retries" | "timeouts">,
  known: Values,
  limit: () => Limit,
): Api {
  const { retries } = type;
  if (!retries) return api;

  const send: Connection["send"] = async (request, scope) => {
    const isFinal = (error: ApiError) =>
      request.isFinal?.(error) || retries.some((rule) => rule.never && isRefusal(error, rule));
    const deadline = performance.now() + (type.timeouts ? limit().ms : LEAST_PATIENCE_MS);
    let mayHaveLanded = false;
    for (let tries = 1; ; tries++) {
      try {
        return await api.connection.send({ ...request, isFinal }, scope);
      } catch (caught) {
        if (!(caught instanceof ApiError) || request.method === "GET") throw caught;
        // A refusal of this try says nothing about an earlier one whose answer was lost.
        mayHaveLanded ||= caught.facts.outcomeUnknown === true;
        const error = caught.with("", { outcomeUnknown: mayHaveLanded });
        const rule = retries.find(
          (one) => !one.never && (one.method ?? request.method) === request.method && isRefusal(error, one),
        );
        const applies = async () => rule !== undefined && (await rule.when?.(error, known, api)) !== false;
        if (!(await applies().catch(() => false))) throw error;
        // Writers that collide must drift apart.
        const pause = Math.min(FIRST_PAUSE_MS * 2 ** (tries - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
        if (performance.now() + pause > deadline) throw error.with(`Gave up after ${tries} tries.`);
        await sleep(pause, scope.signal).catch(() => {
          throw error.with("Terraform was interrupted.");
        });
      }
    }
  };
  return bindApi({ ...api.connection, send }, { signal: api.signal, secrets: api.secrets });
}
