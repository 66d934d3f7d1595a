import { type ApplyContext, type Input, isKnown, type Observed, type State } from "../../framework";
import { maybeSecret, surelySecret } from "../../ssh/commands/mask";
import { exclusionOf } from "../../ssh/files/exclude";
import { modifiedTime } from "../../ssh/files/modified-time";
import { sync } from "../../ssh/files/sync";
import { accessOf, type FileSchema } from "./file-attributes";
import { diffSlot } from "./file-diff";
import { warnOfSecret } from "./file-leftovers";
import { startPurge } from "./file-purge";
import { bytesOf, listingDigest, sourceDigest, sourceOf } from "./file-source";
import { type Masking, writeHostPath } from "./host-path-write";
import { blockOf } from "./machine";
import { manifestSlot } from "./manifest";
import { checkPinned } from "./pinning";
import type { RemoteProvider } from "./settings";

/** Serves create and update alike: it makes the host match, whatever is there. */
export function writeFile(
  input: Input<FileSchema>,
  prior: State<FileSchema> | null,
  context: ApplyContext<FileSchema, RemoteProvider>,
): Promise<Observed<FileSchema>> {
  const { planned, privateState, warn } = context;
  const { content_wo_version: version } = input;
  const secret = version === null ? undefined : { unchanged: version === prior?.content_wo_version };
  privateState.set(diffSlot, undefined);

  return writeHostPath(input, prior, context, async (signal) => {
    const source = await sourceOf(input, privateState.get(manifestSlot), signal);
    if (input.pin_source && input.source !== null) checkPinned(planned.sha256, sourceDigest(source));
    const purge = await startPurge(input, source, context);
    return {
      ...maskingOf(input),
      async write(host, options) {
        const modeIsSet = input.mode !== null;
        const synced = await sync(host, {
          ...options,
          ...accessOf(input),
          ...purge?.before(host),
          source,
          secret,
          modeIsSet,
          isExcluded: await exclusionOf(input.exclude),
        });
        if (typeof prior?.content_wo_version === "number")
          warnOfSecret(blockOf(input.ssh).host, synced.preexisting, warn);
        await purge?.after(host, synced, options);
        const modified = secret && !synced.record ? await modifiedTime(host, synced.root, input.sudo) : undefined;
        return {
          ...synced,
          manifest: {
            listing: secret ? "" : listingDigest(source),
            currentModes: !source.keepsReleasedModes,
            modified,
          },
          computed: { sha256: secret ? null : sourceDigest(source), ...plannedNotices(context) },
        };
      },
    };
  });
}

/** These two describe the plan, so they stay as they were planned. */
const plannedNotices = ({ planned: { diff, purged } }: ApplyContext<FileSchema, RemoteProvider>) => ({
  diff: isKnown(diff) ? diff : null,
  purged: isKnown(purged) ? purged : null,
});

/** Any content may be sensitive, and programs quote the lines that they reject. */
const maskingOf = (input: Input<FileSchema>): Masking =>
  input.content_wo === null
    ? { secrets: maybeSecret(String(bytesOf(input)), "(content)") }
    : { secrets: surelySecret(input.content_wo, "(content)"), withheld: "since it may quote a part of content_wo" };
