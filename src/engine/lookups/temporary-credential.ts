// A credential that lasts for one plan or one apply: made on open, and revoked on close.

import { randomBytes } from "node:crypto";
import type { Api, Reply } from "../../api/api";
import { ApiError, factsOf, nullIfGone } from "../../api/api-error";
import { type Context, ephemeralResource, Failure, type Input, type Observed, type Schema } from "../../framework";
import { withGracePeriod } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { withApi } from "../provider/boundary";
import type { PlatformProvider } from "../provider/platform";

const PREFIX = "terraform-ephemeral-";
/** A younger one most likely belongs to a run that is still going. */
const LEFTOVER_AFTER_MS = 3_600_000;
const MOST_NAMED = 20;

interface Listed {
  readonly id: string;
  readonly name: string | null;
  readonly createdAt: string | null;
}

export interface TemporaryCredential<S> {
  /** Such as "registry credential". */
  readonly noun: string;
  readonly doc: string;
  /** What is particular to the type. The account of its lifetime is added. */
  readonly notes?: string;
  readonly attributes: S;
  /** All credentials of this kind in the tenant. */
  list(api: Api): Promise<readonly Listed[]>;
  /** Sends the create, with this name. */
  create(name: string, input: Input<S>, api: Api): Promise<Reply>;
  /** Throws if the reply lacks the secret. */
  read(reply: Reply, api: Api): { readonly id: string; readonly result: Observed<S> };
  /** Where a DELETE revokes it. */
  pathOf(id: string): string;
  /** What to do about a refused create, by its code or its reason. */
  readonly advice?: { readonly [code: string]: string };
}

const lifetimeNotes = (noun: string) =>
  `Every plan and every apply creates a new ${noun} named \`${PREFIX}…\`, and revokes it when the run ends, even after a failure or Ctrl-C. Use it only within the run, such as in a provider block. If a run is killed, its credential stays valid. Later runs warn about any that are over an hour old, but do not delete them.`;

export function temporaryCredential<S extends Schema>(type: TemporaryCredential<S>) {
  const { noun, doc, attributes } = type;
  const revoke = (api: Api, id: string) => api.send({ method: "DELETE", path: type.pathOf(id) }).catch(nullIfGone);

  async function warnOfLeftovers(api: Api, { warn }: Context<S, PlatformProvider>): Promise<void> {
    const before = api.connection.serverTime() - LEFTOVER_AFTER_MS;
    // The warning is a courtesy, and a caller may have the right to create without the right to list.
    const all = await type.list(api).catch(() => []);
    const old = all.filter(({ name, createdAt }) => name?.startsWith(PREFIX) && Date.parse(createdAt ?? "") < before);
    if (old.length === 0) return;
    const lines = old.slice(0, MOST_NAMED).map(({ id, name, createdAt }) => `  ${id}  ${name}, created ${createdAt}`);
    if (old.length > MOST_NAMED) lines.push(`  and ${old.length - MOST_NAMED} more`);
    warn(
      `An earlier run may have left a temporary ${noun} behind`,
      `These still work. Delete them in the portal, unless a run that is still going uses them:\n${lines.join("\n")}`,
    );
  }

  /** The name has 64 random bits, so a credential that bears it is this call's own. */
  async function revokeUnanswered(api: Api, name: string): Promise<string> {
    const revoked = await withGracePeriod(api.signal, async (signal) => {
      const own = (await type.list(api.withSignal(signal))).find((one) => one.name === name);
      if (own) await revoke(api.withSignal(signal), own.id);
      return own !== undefined;
    }).catch(() => false);
    return revoked
      ? `The ${noun} ${name} was made all the same, and has been revoked. Try again.`
      : `If a ${noun} named ${name} exists, delete it in the portal. Then try again.`;
  }

  async function make(api: Api, name: string, input: Input<S>) {
    try {
      return type.read(await type.create(name, input, api), api);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const { outcomeUnknown, code, details } = factsOf(error);
      const advice = Object.entries(type.advice ?? {}).find(([key]) => key === code || key === details?.reason);
      const nextStep = outcomeUnknown ? await revokeUnanswered(api, name) : advice?.[1];
      throw nextStep ? error.with(`\n\n${nextStep}`) : error;
    }
  }

  return ephemeralResource<S, PlatformProvider>({
    doc,
    notes: [lifetimeNotes(noun), type.notes].filter(Boolean).join("\n\n"),
    attributes,
    open: (input, context) =>
      withApi(context, `Cannot make a temporary ${noun}`, async (opened) => {
        const { api } = opened;
        const name = PREFIX + randomBytes(8).toString("hex");
        // First, since leftovers may be why the create is refused.
        await warnOfLeftovers(api, opened);
        const { id, result } = await make(api, name, input);
        return {
          result,
          async close({ signal }) {
            await revoke(api.withSignal(signal), id).catch((error: unknown) => {
              const detail = `${messageOf(error)}\n\nIt still works. Delete ${name} (${id}) in the portal.`;
              throw new Failure(`Cannot revoke the temporary ${noun}`, detail);
            });
          },
        };
      }),
  });
}
