// Every use of the API begins here, so that every diagnostic which comes of it is explained and redacted.

import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { mask } from "../../api/redact";
import { type Context, Failure, isMap } from "../../framework";
import { explain, type Subject } from "./explain";
import type { PlatformProvider } from "./platform";

type Caller = Pick<Context<unknown, PlatformProvider>, "provider" | "signal" | "log"> & {
  warn(summary: string, detail: string, at?: never): void;
};

/** A user's secret may be prose or one short word, as our own sentences are. Shorter stretches of it stay as they are. */
const [SHORTEST_SECRET, SHORTEST_QUOTATION] = [10, 32];

const secretsIn = ({ type, known }: Subject): string[] =>
  Object.entries(known)
    .filter(([name]) => type.attributes[name]?.sensitive)
    .flatMap(([, value]): unknown[] => (isMap(value) ? [...value.values()] : [value]))
    .filter((value) => typeof value === "string");

/** Runs `work` on the API. `about` is a resource, or else the summary for any error of the platform's. */
export async function withApi<C extends Caller, T>(
  context: C,
  about: Subject | string,
  work: (context: C & { readonly api: Api }) => Promise<T>,
): Promise<T> {
  const secrets = typeof about === "string" ? [] : secretsIn(about);
  const api = await context.provider.platform.api(context, secrets);
  const long = secrets.filter(({ length }) => length >= SHORTEST_SECRET);
  const redacted = (text: string) => mask(mask(text, api.connection.secrets()), long, SHORTEST_QUOTATION);
  const warn: Caller["warn"] = (summary, detail, at) => context.warn(redacted(summary), redacted(detail), at);
  try {
    return await work({ ...context, api, warn });
  } catch (cause) {
    const isApiError = cause instanceof ApiError;
    const error = !isApiError
      ? cause
      : typeof about === "string"
        ? new Failure(about, cause.message)
        : explain(cause, about);
    if (!(error instanceof Failure)) throw error;
    throw Object.assign(new Failure(redacted(error.summary), redacted(error.detail), error.at), { cause });
  }
}

/** For a plan, which goes on without an answer if the provider's settings are not known or the platform fails. */
export async function askIfPossible<T>(context: Caller, question: (api: Api) => Promise<T>): Promise<T | undefined> {
  if (context.provider.platform.unknownSettings.length > 0) return undefined;
  return withApi(context, "", ({ api }) => question(api)).catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    context.log("debug", error.detail);
    return undefined;
  });
}
