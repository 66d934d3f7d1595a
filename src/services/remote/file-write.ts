import { randomUUID } from "node:crypto";
import { type ApplyContext, Failure, type Input, type Observed, type State, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { mask, maybeSecret, type Secret, surelySecret } from "../../ssh/commands/mask";
import { ExitError } from "../../ssh/errors";
import type { Entry } from "../../ssh/files/entry";
import { sync } from "../../ssh/files/sync";
import { ValidationError } from "../../ssh/files/validate";
import { claim, removeUnclaimed } from "./claims";
import { inlineStep } from "./commands";
import { accessOf, type FileSchema } from "./file-attributes";
import { warnOfSecret, warnOfStranded } from "./file-leftovers";
import { bytesOf, listingDigest, sourceDigest, sourceOf } from "./file-source";
import { abridge, blockOf, failure, openSession } from "./machine";
import { dueSlot, manifestSlot, packEntries, unpackEntries } from "./manifest";
import { checkPinned } from "./pinning";
import { describeEnd, runSteps } from "./run-steps";
import type { RemoteProvider } from "./settings";

/** Serves create and update alike: it makes the host match, whatever is there. */
export async function writeFile(
  input: Input<FileSchema>,
  prior: State<FileSchema> | null,
  context: ApplyContext<FileSchema, RemoteProvider>,
): Promise<Observed<FileSchema>> {
  const { planned, privateState, save, warn, signal } = context;
  const { destination, sudo, validate, on_change, content_wo_version: version } = input;
  const machine = blockOf(input.ssh).host;
  const source = await sourceOf(input, signal);
  const pinned = input.pin_source === true && input.source !== null;
  if (pinned) checkPinned(planned.sha256, sourceDigest(source));
  const earlier = privateState.get(manifestSlot);
  const previous = unpackEntries(earlier);
  let root = "";
  const record = (entries: readonly Entry[], listing = earlier?.listing ?? "") =>
    privateState.set(manifestSlot, { root, listing, entries: packEntries(entries) });

  try {
    const session = await openSession(input.ssh, prior, "apply", context);
    const { host, seen } = session;
    const secret = version === null ? undefined : { unchanged: version === prior?.content_wo_version };
    const { items, wrote, losses, obsolete, stranded } = await sync(host, {
      ...accessOf(input),
      source,
      destination,
      previous,
      secret,
      modeIsSet: input.mode !== null,
      validate: validate ?? undefined,
      needsShell: validate ? "validate" : on_change?.length ? "on_change" : undefined,
      onPlaced(placed) {
        root = placed.root;
        return claim(host, placed.items, sudo);
      },
      onPartial(left) {
        privateState.set(dueSlot, "on_change");
        if (left.length === 0) return;
        record([...previous, ...left]);
        if (!prior) save({ ...seen, path: root });
      },
    });
    if (losses.length > 0) {
      const advice = "To write through links, set follow_links = true. To keep any owner, set sudo = true.";
      warn(`Files were replaced on ${machine}`, `${abridge(losses).join("\n")}\n\n${advice}`);
    }
    warnOfStranded(machine, stranded, warn);

    // A create counts as a write even if the bytes were there, as they are when its on_change failed the last time.
    if (wrote || !prior || obsolete.some(({ created }) => created)) privateState.set(dueSlot, "on_change");
    if (obsolete.length > 0) {
      const all = [...items, ...obsolete];
      record(all);
      if (typeof prior?.content_wo_version === "number") warnOfSecret(machine, obsolete, warn);
      try {
        warnOfStranded(machine, await removeUnclaimed(host, all, sudo || prior?.sudo === true), warn);
      } catch (error) {
        // A new login may have no right to the old one's files, and that must not block every later apply.
        if (!(error instanceof ExitError)) throw error;
        warn(`Old files were left on ${host.address}`, messageOf(error));
      }
    }
    record(items, secret ? "" : listingDigest(source));
    const due = privateState.get(dueSlot);
    const sha256 = secret ? null : sourceDigest(source);
    const written = { ...seen, path: root, drift: [], sha256, revision: prior?.revision ?? null };
    if (due === "on_change" && on_change?.length) {
      save({ ...input, ...written });
      await runSteps(session, [inlineStep("on_change", on_change)], { sudo }, { secrets: secretsOf(input) });
    }
    // A write that the plan did not foresee cannot change the revision now, so the next plan does.
    privateState.set(dueSlot, due && planned.revision !== UNKNOWN ? "revision" : undefined);
    return due ? { ...written, revision: randomUUID() } : written;
  } catch (error) {
    if (error instanceof ValidationError) throw refusal(error, input, machine);
    throw failure(error, `Cannot write ${destination} on ${machine}`, sudo);
  }
}

/** Any content may be sensitive, and programs quote the lines that they reject. */
const secretsOf = (input: Input<FileSchema>): Secret[] =>
  input.content_wo === null
    ? maybeSecret(String(bytesOf(input)), "(content)")
    : surelySecret(input.content_wo, "(content)");

function refusal({ path, status, stderr }: ValidationError, input: Input<FileSchema>, machine: string): Failure {
  const said =
    input.content_wo === null
      ? (describeEnd("output", mask(stderr, secretsOf(input)))[0] ?? "It printed nothing.")
      : "Its output is not shown, since it may quote a part of content_wo.";
  return new Failure(
    `The new ${path} is not valid`,
    `validate ended with status ${status}, so no file on ${machine} was replaced. ${said}`,
  );
}
