// The frame of every write: the login, what state must hold if it fails, `on_change` and the revision.
import { randomBytes, randomUUID } from "node:crypto";
import { type ApplyContext, Failure, type Input, type Observed, type State, UNKNOWN } from "../../framework";
import { mask, type Secret } from "../../ssh/commands/mask";
import { type Claims, DuplicatePathError } from "../../ssh/files/claims";
import type { Holder } from "../../ssh/files/ownership";
import { packEntries } from "../../ssh/files/packed-entries";
import { type Synced, type SyncOptions, sync } from "../../ssh/files/sync";
import { ValidationError } from "../../ssh/files/validate";
import type { Host } from "../../ssh/host";
import { inlineStep, limited } from "./commands";
import { claimsOf } from "./file-claims";
import { sharedDestination } from "./file-destinations";
import { warnOfStranded, watchBackups } from "./file-leftovers";
import type { HostPathSchema } from "./host-path-attributes";
import { abridge, blockOf, failure, openSession } from "./machine";
import { dueSlot, entriesOf, holderOf, type Manifest, manifestSlot } from "./manifest";
import { describeEnd, runSteps, type StepOptions } from "./run-steps";
import type { RemoteProvider } from "./settings";

export type WriteContext = Omit<ApplyContext<HostPathSchema, RemoteProvider>, "unset">;

/** What the output of `validate` and `on_change` must not show. */
export type Masking = Pick<StepOptions, "withheld"> & { secrets?: readonly Secret[] };

/** The options that every write has. */
export type WriteOptions = Omit<SyncOptions, "source"> & { holder: Holder; claims: Claims };

export interface Written<Computed> extends Synced {
  manifest?: Partial<Manifest>;
  /** The values of the resource's own computed attributes. */
  computed: Computed;
}

export interface Writer<Computed> extends Masking {
  write(host: Host, options: WriteOptions): Promise<Written<Computed>>;
}

/** Serves create and update alike. `prepare` does the local work, before the login. */
export async function writeHostPath<Computed extends object>(
  input: Input<HostPathSchema> & { validate?: string | null },
  prior: State<HostPathSchema> | null,
  context: WriteContext,
  prepare: (signal: AbortSignal) => Writer<Computed> | Promise<Writer<Computed>>,
): Promise<Observed<HostPathSchema> & Computed> {
  const { planned, privateState, save, warn } = context;
  const { destination, sudo, validate, on_change, timeouts } = input;
  const machine = blockOf(input.ssh).host;
  const limit = prior && timeouts?.update ? "update" : "create";
  const signal = limited(context.signal, limit, timeouts?.[limit]);
  const { write, ...masking } = await prepare(signal);
  const earlier = privateState.get(manifestSlot);
  const holder = earlier ? holderOf(earlier) : { id: prior?.id ?? randomBytes(8).toString("hex") };
  const id = prior ? prior.id : holder.id;
  const backups = watchBackups(machine, input.backup, warn);

  try {
    const session = await openSession(input.ssh, prior, "apply", { ...context, signal });
    const { host, seen } = session;
    const result = await write(host, {
      sudo,
      destination,
      previous: entriesOf(earlier),
      previousRoot: earlier?.root,
      previousSudo: prior?.sudo,
      holder,
      claims: claimsOf(context.provider),
      keep: input.keep_on_destroy === true || prior?.keep_on_destroy === true,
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
    warnOfLosses(machine, result, warn);
    const { root, entries, record, manifest, computed } = result;
    const stored = { root, listing: "", entries: packEntries(entries), holder: holder.id, record, currentModes: true };
    privateState.set(manifestSlot, { ...stored, ...manifest });
    // A create counts as a write even if it had nothing to send.
    if (!prior) privateState.set(dueSlot, "on_change");

    const due = privateState.get(dueSlot);
    const written = { ...seen, ...computed, id, path: root, drift: [], revision: prior?.revision ?? null };
    if (due === "on_change" && on_change?.length) {
      save({ ...input, ...written });
      await runSteps(session, [inlineStep("on_change", on_change)], { sudo }, { ...masking, subject: root, warn });
    }
    // A write that the plan did not foresee cannot change the revision now, so the next plan does.
    privateState.set(dueSlot, due && planned.revision !== UNKNOWN ? "revision" : undefined);
    return due ? { ...written, revision: randomUUID() } : written;
  } catch (error) {
    if (error instanceof ValidationError) throw refusal(error, machine, masking);
    if (error instanceof DuplicatePathError) throw sharedDestination(error.subject, machine);
    throw failure(error, `Cannot write ${destination} on ${machine}`, sudo);
  } finally {
    backups.report();
  }
}

function warnOfLosses(machine: string, { losses, stranded, refusal }: Synced, warn: WriteContext["warn"]): void {
  if (losses.length > 0) {
    const advice = "To write through links, set follow_links = true. To keep any owner, set sudo = true.";
    warn(`Files were replaced on ${machine}`, `${abridge(losses).join("\n")}\n\n${advice}`);
  }
  warnOfStranded(machine, stranded, warn);
  if (refusal) warn(`Old files were left on ${machine}`, refusal);
}

export function refusal({ path, status, stderr }: ValidationError, machine: string, masking: Masking): Failure {
  const said = masking.withheld
    ? `Its output is not shown, ${masking.withheld}.`
    : (describeEnd("output", mask(stderr, masking.secrets ?? []))[0] ?? "It printed nothing.");
  return new Failure(
    `The new ${path} is not valid`,
    `validate ended with status ${status}, so no file on ${machine} was replaced. ${said}`,
  );
}

/** Writes a source that has no local files behind it. */
export function writeSource(
  input: Input<HostPathSchema>,
  prior: State<HostPathSchema> | null,
  context: WriteContext,
  describe: (host: Host) => Promise<Pick<SyncOptions, "source" | "owner" | "group" | "directoryMode">>,
): Promise<Observed<HostPathSchema>> {
  return writeHostPath(input, prior, context, () => ({
    write: async (host, options) => ({
      ...(await sync(host, { ...options, ...(await describe(host)) })),
      computed: {},
    }),
  }));
}
