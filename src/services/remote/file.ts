import { type Plan, resource, type Stored, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { isDirectory } from "../../ssh/files/entry";
import { accessOf, type FileSchema, fileAttributes, validateFile } from "./file-attributes";
import { warnOfSecret, warnOfStranded } from "./file-leftovers";
import { planContent } from "./file-plan";
import { abridge, blockOf, failure, indented, isGone, noteStoredKeys, openSession, planMachine } from "./machine";
import { inheritedSlot, type Manifest, manifestSlot, unpackEntries } from "./manifest";
import type { RemoteProvider } from "./settings";

const write = async () => (await import("./file-write")).writeFile;

// Terraform plans a tainted object's replacement without its private state, and hands that plan's private state to
// the delete. So the manifest goes from the refresh to the plan, which run in one process, by way of this map.
const refreshed = new Map<string, Manifest>();
const placeOf = ({ ssh, source, destination }: Plan<FileSchema> | Stored<FileSchema>) =>
  JSON.stringify([source, destination, ssh && ssh !== UNKNOWN && [ssh.host, ssh.port, ssh.user]]);

export const file = resource<FileSchema, RemoteProvider>({
  doc: "A file or a directory tree on a Unix host, copied over SSH and restored by the next apply if it changes there.",
  attributes: fileAttributes,
  validate: validateFile,

  async plan(draft, context) {
    await planMachine(draft, context);
    draft.set({ drift: [] });
    if (!draft.prior) context.privateState.set(inheritedSlot, refreshed.get(placeOf(draft.planned)));
    await planContent(draft, context);
  },

  create: async (input, context) => (await write())(input, null, context),
  update: async ({ input, prior }, context) => (await write())(input, prior, context),

  async read(prior, context) {
    await noteStoredKeys(prior, context);
    const manifest = context.privateState.get(manifestSlot);
    if (!manifest) return { drift: ["There is no record of what was written."] };
    refreshed.set(placeOf(prior), manifest);
    try {
      const { host, seen } = await openSession(prior.ssh, prior, "refresh", context);
      const { findDrift } = await import("../../ssh/files/drift");
      const drift = await findDrift(host, unpackEntries(manifest), accessOf(prior));
      const lines = drift.map(({ path, change }) => `${path}: ${change === "missing" ? change : `${change} changed`}`);
      return { ...seen, path: manifest.root, drift: abridge(lines) };
    } catch (error) {
      // Even a refused login only warns, or no plan could ever bring in new credentials.
      context.signal.throwIfAborted();
      const summary = `Cannot check ${manifest.root} on ${blockOf(prior.ssh).host}`;
      context.warn(summary, `${messageOf(error)}\n\nIts state is kept as it was.`);
      return {};
    }
  },

  async delete(prior, context) {
    if (prior.keep_on_destroy) return;
    const { privateState, warn } = context;
    const machine = blockOf(prior.ssh).host;
    const inherited = privateState.get(inheritedSlot);
    const manifest = privateState.get(manifestSlot) ?? (inherited?.root === prior.path ? inherited : undefined);
    if (!manifest) {
      return warn(
        `Files were left on ${machine}`,
        `Terraform passed on no record of what was created at ${prior.path}.`,
      );
    }
    const entries = unpackEntries(manifest);
    const created = entries.filter(({ created }) => created);
    if (prior.content_wo_version !== null) warnOfSecret(machine, entries, warn);
    if (created.length === 0) return;
    try {
      const { host } = await openSession(prior.ssh, prior, "destroy", context);
      const { removeUnclaimed } = await import("./claims");
      warnOfStranded(machine, await removeUnclaimed(host, entries, prior.sudo === true), warn);
    } catch (error) {
      if (!isGone(error)) throw failure(error, `Cannot remove ${manifest.root} from ${machine}`, prior.sudo === true);
      const files = created.filter((entry) => !isDirectory(entry));
      const left = indented(abridge((files.length > 0 ? files : created).map(({ path }) => path)));
      warn(`Files were left on ${machine}`, `${error.reason}\n\nThese are no longer managed:\n${left}`);
    }
  },
});
