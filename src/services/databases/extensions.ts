// Installing and removing extensions. The instance's record of them is the verdict, not the operation.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { waitFor } from "../../api/change";
import { awaitEnd, operationError } from "../../api/operations";
import { awaitReads } from "../../api/poll";
import { asSentence, excerpt } from "../../api/redact";
import { many, numberOrZero, text, textOrNull } from "../../api/shapes";
import { isRefusal, type ObjectHandle } from "../../engine";
import type { Postgres } from "./postgres-attributes";

const MOST_IN_A_REQUEST = 8;
const MOST_LOST_ANSWERS = 3;
const BUSY = /another operation is already running|not running|must be running/;

const Ledger = v.object({
  extensionRevision: numberOrZero,
  extensions: many(v.object({ name: text, status: text, detail: textOrNull })),
});
type Ledger = v.InferOutput<typeof Ledger>;
const Accepted = v.object({ operationId: textOrNull, extensionRevision: numberOrZero });

const enabledIn = ({ extensions }: Ledger) =>
  extensions.filter((one) => one.status === "enabled").map(({ name }) => name);

/** Undefined after any 404, since an older platform has no such route. */
export const readExtensions = (api: Api, instancePath: string): Promise<string[] | undefined> =>
  api.get(`${instancePath}/extensions`, Ledger).then(enabledIn, (error: unknown) => {
    if (factsOf(error).status === 404) return undefined;
    throw error;
  });

type Op = "install" | "remove";

const undone = ({ extensions }: Ledger, op: Op, names: readonly string[]) =>
  names.filter((name) => {
    const status = extensions.find((one) => one.name === name)?.status ?? "removed";
    return status !== (op === "install" ? "enabled" : "removed");
  });

/** A request may restart the server, so the record is read before each, and what is done is not asked for again. */
export async function changeExtensions<X>(target: ObjectHandle<Postgres, X>, op: Op, wanted: readonly string[]) {
  const { api, limit } = target;
  const path = `${target.path}/extensions`;
  let names = wanted;
  let lostAnswers = 0;

  /** Undefined if the record does not come to pass the test soon. */
  const recordOnce = (test: (ledger: Ledger) => boolean) =>
    awaitReads(
      api,
      (bounded) => bounded.get(path, Ledger).then((ledger) => (test(ledger) ? ledger : undefined)),
      limit(),
    );

  /** Returns once it is worth reading the record again, and throws if these names will not change. */
  async function ask(batch: readonly string[]): Promise<void> {
    const isDone = (ledger: Ledger) => undone(ledger, op, batch).length === 0;
    let accepted: v.InferOutput<typeof Accepted>;
    try {
      accepted = (await api.send({ method: "POST", path, body: { op, extensions: batch } })).parse(Accepted);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (isRefusal(error, { status: 409, message: BUSY })) return void (await recordOnce(isDone));
      const isAbsent = op === "remove" && / is not present on this instance/.test(error.message);
      const gone = batch.filter((name) => isAbsent && error.message.split(/[\s"':,]+/).includes(name));
      names = names.filter((name) => !gone.includes(name));
      if (gone.length > 0) return;
      if (!error.facts.outcomeUnknown || ++lostAnswers === MOST_LOST_ANSWERS) throw error;
      return void (await recordOnce(isDone));
    }
    const operation = accepted.operationId ? await awaitEnd(api, accepted.operationId, limit()) : null;
    const hasFailed = ({ extensionRevision, extensions }: Ledger) =>
      extensionRevision >= accepted.extensionRevision &&
      extensions.some(({ name, status }) => status === "failed" && batch.includes(name));
    const hasEnded = (ledger: Ledger) => isDone(ledger) || hasFailed(ledger);
    const read = (bounded: Api) => bounded.get(path, Ledger);
    const ledger = await (operation ? recordOnce(hasEnded) : waitFor(api, limit(), `the ${op} to end`, read, hasEnded));
    if (ledger && isDone(ledger)) return;
    const failed = ledger?.extensions.filter(({ name, status }) => status === "failed" && batch.includes(name)) ?? [];
    if (failed.length > 0 && failed.every(({ detail }) => BUSY.test(detail ?? "")))
      return void (await recordOnce(isDone));
    if (failed.length === 0 && operation && operation.status !== "completed") throw operationError(api, operation);
    const said = failed.map(({ name, detail }) => `${name}: ${detail ?? "no reason given"}`).join("; ");
    const reason = excerpt(said) || `its record does not show ${batch.join(", ")} as changed`;
    throw new ApiError(asSentence(`The platform did not ${op} every extension: ${reason}`));
  }

  let deadline = performance.now() + limit().ms;
  while (names.length > 0) {
    const left = undone(await api.get(path, Ledger), op, names);
    if (left.length === 0) return void (await target.awaitReady());
    if (left.length < names.length) deadline = performance.now() + limit().ms;
    if (performance.now() > deadline)
      throw new ApiError(`Timed out after ${limit().label}. The instance stayed too busy to ${op} ${left.join(", ")}.`);
    names = left;
    await ask(names.slice(0, MOST_IN_A_REQUEST));
  }
}
