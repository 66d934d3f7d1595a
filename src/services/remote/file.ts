import { type Plan, resource, type Stored, UNKNOWN } from "../../framework";
import type { Drift } from "../../ssh/files/drift";
import { accessOf, type FileSchema, fileAttributes, validateFile } from "./file-attributes";
import { planContent } from "./file-plan";
import { abridge, blockOf, cannotRefresh, noteStoredKeys, openSession, planMachine } from "./machine";
import { entriesOf, holderOf, inheritedSlot, type Manifest, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

const write = async () => (await import("./file-write")).writeFile;

// Terraform plans a tainted object's replacement without its private state, and hands that plan's private state to
// the delete. So the manifest goes from the refresh to the plan, which run in one process, by way of this map.
// Where that fails, as under -refresh=false, the record on the host serves instead.
const refreshed = new Map<string, Manifest>();
const placeOf = ({ ssh, source, destination }: Plan<FileSchema> | Stored<FileSchema>) =>
  JSON.stringify([source, destination, ssh && ssh !== UNKNOWN && [ssh.host, ssh.port, ssh.user]]);

const DRIFT: Partial<Record<Drift["change"], string>> = {
  missing: "missing",
  taken: "written by another resource",
  unfinished: "the last apply did not finish",
};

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
      const drift = await findDrift(host, entriesOf(manifest), accessOf(prior), holderOf(manifest));
      const lines = drift.map(({ path, change }) => `${path}: ${DRIFT[change] ?? `${change} changed`}`);
      return { ...seen, path: manifest.root, drift: abridge(lines) };
    } catch (error) {
      cannotRefresh(error, `Cannot check ${manifest.root} on ${blockOf(prior.ssh).host}`, prior.ssh, context);
      return {};
    }
  },

  async delete(prior, context) {
    if (!prior.keep_on_destroy) await (await import("./file-delete")).deleteFile(prior, context);
  },
});
