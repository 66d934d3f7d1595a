import type { ApplyContext, Input, Observed, State } from "../../framework";
import { messageOf } from "../../runtime/errors";
import type { Entry } from "../../ssh/entry";
import { ExitError } from "../../ssh/errors";
import { sync } from "../../ssh/sync";
import { claim, removeUnclaimed } from "./claims";
import type { FileSchema } from "./file-attributes";
import { listingDigest, sourceOf } from "./file-source";
import { blockOf, failure, openSession } from "./machine";
import { manifestSlot, packEntries, unpackEntries } from "./manifest";
import type { RemoteProvider } from "./settings";

/** Serves create and update alike: it makes the host match, whatever is there. */
export async function writeFile(
  input: Input<FileSchema>,
  prior: State<FileSchema> | null,
  context: ApplyContext<FileSchema, RemoteProvider>,
): Promise<Observed<FileSchema>> {
  const { privateState, save, warn, signal } = context;
  const { destination, sudo, owner, group, content_wo_version: version } = input;
  const source = await sourceOf(input, signal);
  const earlier = privateState.get(manifestSlot);
  const previous = unpackEntries(earlier);
  let root = "";
  const record = (entries: readonly Entry[], listing = earlier?.listing ?? "") =>
    privateState.set(manifestSlot, { root, listing, entries: packEntries(entries) });

  try {
    const { host, seen } = await openSession(input.ssh, prior, "for boot", context);
    const secret = version === null ? undefined : { unchanged: version === prior?.content_wo_version };
    const { items } = await sync(host, {
      source,
      destination,
      previous,
      secret,
      sudo,
      owner: owner ?? undefined,
      group: group ?? undefined,
      onPlaced(placed) {
        root = placed.root;
        return claim(host, placed.items);
      },
      onPartial(left) {
        record([...previous, ...left]);
        if (!prior) save({ ...seen, path: root });
      },
    });

    const paths = new Set(previous.length > 0 ? items.map(({ path }) => path) : []);
    const obsolete = previous.filter(({ path }) => !paths.has(path));
    if (obsolete.length > 0) {
      const all = [...items, ...obsolete];
      record(all);
      await removeUnclaimed(host, all, sudo || prior?.sudo === true).catch((error) => {
        // A new login may have no right to the old one's files, and that must not block every later apply.
        if (!(error instanceof ExitError)) throw error;
        warn(`Old files were left on ${host.address}`, messageOf(error));
      });
    }
    const listing = secret ? "" : listingDigest(source);
    record(items, listing);
    return { ...seen, path: root, drift: [], sha256: secret ? null : (source.items[0].digest ?? listing) };
  } catch (error) {
    throw failure(error, `Cannot write ${destination} on ${blockOf(input.ssh).host}`, sudo);
  }
}
