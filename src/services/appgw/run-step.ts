// A config apply and a publication are steps that run, and not objects that exist.
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { Failure } from "../../engine";
import type { PlatformProvider } from "../../engine/platform";
import type { Context } from "../../framework";

type Caller = Pick<Context<unknown, PlatformProvider>, "provider" | "signal" | "log"> & {
  warn(summary: string, detail: string): void;
};

/** Runs `work` on the API. `summary` heads any error of the platform's. */
export async function withApi<T>(context: Caller, summary: string, work: (api: Api) => Promise<T>): Promise<T> {
  return work(await context.provider.platform.api(context)).catch((error: unknown) => {
    throw error instanceof ApiError ? new Failure(summary, error.message) : error;
  });
}

export const canAsk = ({ provider }: Caller): boolean => provider.platform.unknownSettings.length === 0;

/** For a plan, which goes on without an answer. */
export async function askIfPossible<T>(context: Caller, ask: (api: Api) => Promise<T>): Promise<T | undefined> {
  if (!canAsk(context)) return undefined;
  return ask(await context.provider.platform.api(context)).catch((error: unknown) => {
    if (error instanceof ApiError) return undefined;
    throw error;
  });
}
