import { randomBytes, randomUUID } from "node:crypto";
import { type ApplyContext, Failure, type Input, type Observed, type State, UNKNOWN } from "../../framework";
import { mask, maybeSecret, type Secret, surelySecret } from "../../ssh/commands/mask";
import { DuplicatePathError } from "../../ssh/files/claims";
import { packEntries } from "../../ssh/files/packed-entries";
import { type Synced, sync } from "../../ssh/files/sync";
import { ValidationError } from "../../ssh/files/validate";
import { inlineStep, limited } from "./commands";
import { accessOf, type FileSchema } from "./file-attributes";
import { claimsOf } from "./file-claims";
import { sharedDestination } from "./file-destinations";
import { warnOfSecret, warnOfStranded, watchBackups } from "./file-leftovers";
import { bytesOf, listingDigest, sourceDigest, sourceOf } from "./file-source";
import { abridge, blockOf, failure, openSession } from "./machine";
import { dueSlot, entriesOf, holderOf, manifestSlot } from "./manifest";
import { checkPinned } from "./pinning";
import { describeEnd, runSteps } from "./run-steps";
import type { RemoteProvider } from "./settings";

type Context = ApplyContext<FileSchema, RemoteProvider>;

const MAY_QUOTE_SECRET = "since it may quote a part of content_wo";

/** Serves create and update alike: it makes the host match, whatever is there. */
export async function writeFile(
  input: Input<FileSchema>,
  prior: State<FileSchema> | null,
  context: Context,
): Promise<Observed<FileSchema>> {
  const { planned, privateState, save, warn } = context;
  const { destination, sudo, validate, on_change, timeouts, content_wo_version: version } = input;
  const machine = blockOf(input.ssh).host;
  const limit = prior && timeouts?.update ? "update" : "create";
  const signal = limited(context.signal, limit, timeouts?.[limit]);
  const earlier = privateState.get(manifestSlot);
  const source = await sourceOf(input, earlier, signal);
  if (input.pin_source && input.source !== null) checkPinned(planned.sha256, sourceDigest(source));
  const holder = earlier ? holderOf(earlier) : { id: prior?.id ?? randomBytes(8).toString("hex") };
  const id = prior ? prior.id : holder.id;
  const backups = watchBackups(machine, input.backup, warn);

  try {
    const session = await openSession(input.ssh, prior, "apply", { ...context, signal });
    const { host, seen } = session;
    const secret = version === null ? undefined : { unchanged: version === prior?.content_wo_version };
    const synced = await sync(host, {
      ...accessOf(input),
      source,
      destination,
      previous: entriesOf(earlier),
      previousRoot: earlier?.root,
      previousSudo: prior?.sudo,
      holder,
      claims: claimsOf(context.provider),
      keep: input.keep_on_destroy === true || prior?.keep_on_destroy === true,
      secret,
      modeIsSet: input.mode !== null,
      validate: validate ?? undefined,
      needsShell: validate ? "validate" : on_change?.length ? "on_change" : undefined,
      onBackup: backups.onBackup,
      onChange(root, entries) {
        privateState.set(dueSlot, "on_change");
        const before = earlier ?? { root, listing: "", currentModes: true };
        privateState.set(manifestSlot, { ...before, holder: holder.id, entries: packEntries(entries) });
        if (!prior) save({ ...seen, id, path: root });
      },
    });
    warnOfLosses(machine, synced, typeof prior?.content_wo_version === "number", warn);
    const { root, entries, record } = synced;
    privateState.set(manifestSlot, {
      root,
      listing: secret ? "" : listingDigest(source),
      entries: packEntries(entries),
      holder: holder.id,
      record,
      currentModes: !source.keepsReleasedModes,
    });
    // A create counts as a write even if it had nothing to send.
    if (!prior) privateState.set(dueSlot, "on_change");

    const due = privateState.get(dueSlot);
    const sha256 = secret ? null : sourceDigest(source);
    const written = { ...seen, id, path: root, drift: [], sha256, revision: prior?.revision ?? null };
    if (due === "on_change" && on_change?.length) {
      save({ ...input, ...written });
      const options = { subject: root, warn, secrets: secretsOf(input), withheld: secret && MAY_QUOTE_SECRET };
      await runSteps(session, [inlineStep("on_change", on_change)], { sudo }, options);
    }
    // A write that the plan did not foresee cannot change the revision now, so the next plan does.
    privateState.set(dueSlot, due && planned.revision !== UNKNOWN ? "revision" : undefined);
    return due ? { ...written, revision: randomUUID() } : written;
  } catch (error) {
    if (error instanceof ValidationError) throw refusal(error, input, machine);
    if (error instanceof DuplicatePathError) throw sharedDestination(error.path, machine);
    throw failure(error, `Cannot write ${destination} on ${machine}`, sudo);
  } finally {
    backups.report();
  }
}

function warnOfLosses(machine: string, synced: Synced, wasSecret: boolean, warn: Context["warn"]): void {
  const { losses, stranded, preexisting, refusal } = synced;
  if (losses.length > 0) {
    const advice = "To write through links, set follow_links = true. To keep any owner, set sudo = true.";
    warn(`Files were replaced on ${machine}`, `${abridge(losses).join("\n")}\n\n${advice}`);
  }
  warnOfStranded(machine, stranded, warn);
  if (wasSecret) warnOfSecret(machine, preexisting, warn);
  if (refusal) warn(`Old files were left on ${machine}`, refusal);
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
      : `Its output is not shown, ${MAY_QUOTE_SECRET}.`;
  return new Failure(
    `The new ${path} is not valid`,
    `validate ended with status ${status}, so no file on ${machine} was replaced. ${said}`,
  );
}
