import { type ApplyContext, type Input, required, resource, type State, string } from "../../framework";
import type { Drift } from "../../ssh/files/drift";
import { childPath } from "../../ssh/files/entry";
import { linkSource } from "../../ssh/files/source";
import { refuseSharedDestination } from "./file-destinations";
import { deleteHostPath, describeDrift, driftOf, planHostPath, planRevision, refreshHostPath } from "./host-path";
import { checkPath, destinationAttribute, hostPathAttributes, requireFileName } from "./host-path-attributes";
import { validateSsh } from "./machine";
import type { RemoteProvider } from "./settings";

const attributes = {
  destination: destinationAttribute(
    "The path of the link on the host, absolute or relative to the user's home directory. Missing parents are created.",
  ),
  target: required(
    string,
    "Where the link points, which need not exist. A relative path starts at the link's own directory, and `~/` at the user's home.",
    { check: checkPath },
  ),
  ...hostPathAttributes,
};
type Schema = typeof attributes;

async function write(input: Input<Schema>, prior: State<Schema> | null, context: ApplyContext<Schema, RemoteProvider>) {
  const [{ writeSource }, { homeOf }] = await Promise.all([
    import("./host-path-write"),
    import("../../ssh/files/destination"),
  ]);
  const { target } = input;
  return writeSource(input, prior, context, async (host) => ({
    source: linkSource(/^~(\/|$)/.test(target) ? childPath(await homeOf(host), target.slice(2)) : target),
  }));
}

const describe = (drift: Drift) =>
  drift.change === "content" ? `${drift.path}: target changed` : describeDrift(drift);

export const symlink = resource<Schema, RemoteProvider>({
  doc: "A symbolic link on a Unix host. A new target takes effect in one step, so the link is never missing.",
  notes:
    "If a link or a file already exists at the destination, it is replaced, and a file is backed up first. In that case, a destroy leaves the link in place. A directory at the destination is an error. What a link points to is never changed or removed.",
  attributes,
  validate(config, report) {
    validateSsh(config, report);
    requireFileName(config, "a link", report);
  },
  async plan(draft, context) {
    await planHostPath(draft, context);
    refuseSharedDestination(draft, { entries: [{ path: "", kind: "link" }] }, context);
    planRevision(draft, draft.changed("target"), context);
  },
  create: (input, context) => write(input, null, context),
  update: ({ input, prior }, context) => write(input, prior, context),
  read: (prior, context) =>
    refreshHostPath(prior, context, async (host, manifest) =>
      (await driftOf(host, manifest, { sudo: prior.sudo === true })).map(describe),
    ),
  delete: deleteHostPath,
});
