import { resource, UNKNOWN } from "../../framework";
import { type BlockSchema, blockAttributes } from "./file-block-attributes";
import { refuseSharedDestination } from "./file-destinations";
import { mayWriteAnyway, planHostPath, planRevision, refreshHostPath } from "./host-path";
import { requireFileName } from "./host-path-attributes";
import { validateSsh } from "./machine";
import { entriesOf, holderOf } from "./manifest";
import type { RemoteProvider } from "./settings";

const changes = () => import("./file-block-write");

export const fileBlock = resource<BlockSchema, RemoteProvider>({
  doc: "A block of lines, between two marker comments, in a file on a Unix host that Terraform does not otherwise manage, such as `/etc/hosts`.",
  notes:
    "Several blocks may share a file. The rest of the file, its mode, its owner and its line ends stay as they are, also after a destroy. See [Blocks](../guides/files-and-commands.md#blocks).",
  attributes: blockAttributes,
  validate(config, report) {
    validateSsh(config, report);
    requireFileName(config, "a block", report);
  },

  async plan(draft, context) {
    await planHostPath(draft, context);
    const { name } = draft.planned;
    if (name !== UNKNOWN)
      refuseSharedDestination(draft, { entries: [{ path: "", kind: "block" }], block: name }, context);
    planRevision(draft, (["content", "comment", "comment_end"] as const).some(draft.changed), context);
    // A link on the way to the file may lead elsewhere by now.
    if (draft.prior && mayWriteAnyway(draft, context)) draft.set({ path: UNKNOWN });
  },

  create: async (input, context) => (await changes()).writeFileBlock(input, null, context),
  update: async ({ input, prior }, context) => (await changes()).writeFileBlock(input, prior, context),

  read: (prior, context) =>
    refreshHostPath(prior, context, async (host, manifest) => {
      const { findBlockDrift } = await import("../../ssh/files/block");
      const place = { destination: prior.destination ?? "", path: manifest.root, name: prior.name ?? "" };
      const options = { sudo: prior.sudo === true, holder: holderOf(manifest), previous: entriesOf(manifest) };
      const drift = await findBlockDrift(host, place, options);
      return drift ? [`${manifest.root}: ${drift}`] : [];
    }),

  async delete(prior, context) {
    if (!prior.keep_on_destroy) await (await changes()).deleteFileBlock(prior, context);
  },
});
