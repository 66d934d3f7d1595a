// The platform stores a `config` at once, and tries it on the server afterwards. One that is rejected stays stored.

import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { change } from "../../api/change";
import { excerpt } from "../../api/redact";
import { numberOrZero, textOrEmpty } from "../../api/shapes";
import { type BeingRead, type ObjectHandle, type Reading, type Stored, sameTags } from "../../engine";
import type { Common } from "../managed/shared";
import type { Attributes } from "./instance-attributes";

const Progress = v.object({ configVersion: numberOrZero, configStatus: textOrEmpty, configError: textOrEmpty });
type Progress = v.InferOutput<typeof Progress>;

/** The platform tries for this long, so `timeouts.update` can only add to it. */
const LEAST_LIMIT = { ms: 2 * 3_600_000, label: "2h (timeouts.update)" };
const ERROR_BYTES = 512;

export async function applyConfig<X>({ api, path, limit }: ObjectHandle<Attributes, X>, body: object): Promise<void> {
  const accepted = (await api.send({ method: "PUT", path: `${path}/config`, body })).parse(Progress);
  const isOurs = ({ configVersion }: Progress) => configVersion === accepted.configVersion;
  await change(api, limit().ms > LEAST_LIMIT.ms ? limit() : LEAST_LIMIT, {
    what: "the config to be applied",
    read: async (bounded) => (accepted.configStatus === "applied" ? accepted : bounded.get(`${path}/config`, Progress)),
    isDone: (now) => isOurs(now) && now.configStatus === "applied",
    failure: (now) =>
      now.configVersion > accepted.configVersion
        ? "Somebody else replaced the config while it was being applied. Plan again to see theirs."
        : isOurs(now) && now.configStatus === "failed" && `The server rejected the config. ${causeOf(now)}`,
  });
}

/** Keeps a config that the server does not run out of state, where it would make the next plan empty. */
export async function holdBackUnappliedConfig(
  { path, found }: BeingRead<Attributes, Common>,
  { name, config }: Stored<Attributes>,
  { api, importing, warn }: Reading<Attributes>,
): Promise<Partial<Stored<Attributes>>> {
  const shown = (await found)?.shown.config ?? null;
  if (importing || sameTags(shown ?? new Map(), config ?? new Map())) return {};
  const progress = await api.find(`${path}/config`, Progress).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    const detail = `${error.message}\n\nconfig keeps its stored value, since the server may not run the one that the platform shows.`;
    warn(`The config of the web server ${JSON.stringify(name)} cannot be checked just now`, detail, "config");
    return { configStatus: "applying", configError: "", configVersion: 0 };
  });
  if (progress?.configStatus === "failed") {
    const detail = `State keeps the one before it. Apply a config that the server accepts. ${causeOf(progress)}`;
    warn(`The web server ${JSON.stringify(name)} rejected its last config`, detail, "config");
  }
  return progress?.configStatus === "failed" || progress?.configStatus === "applying" ? { config } : {};
}

function causeOf({ configError }: Progress): string {
  const { read } = new TextEncoder().encodeInto(configError, new Uint8Array(ERROR_BYTES));
  if (read === 0) return "It gave no reason.";
  return `It said: ${excerpt(configError.slice(0, read))}${read < configError.length ? "…" : ""}`;
}
