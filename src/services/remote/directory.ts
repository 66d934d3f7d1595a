import { type ApplyContext, type Input, resource, type State, type Stored } from "../../framework";
import type { Access } from "../../ssh/files/entry";
import { directorySource } from "../../ssh/files/source";
import { refuseSharedDestination } from "./file-destinations";
import { deleteHostPath, describeDrift, driftOf, planHostPath, planRevision, refreshHostPath } from "./host-path";
import {
  accountAttribute,
  destinationAttribute,
  hostPathAttributes,
  modeAttribute,
  parseMode,
} from "./host-path-attributes";
import { validateSsh } from "./machine";
import type { RemoteProvider } from "./settings";

const attributes = {
  destination: destinationAttribute(
    "The directory on the host, absolute or relative to the user's home directory. Missing parents are created.",
  ),
  mode: modeAttribute("The octal mode. By default a new directory gets `0755`, and one that exists keeps its mode."),
  owner: accountAttribute(
    "The user, by name or number, who owns the directory. The owner of its contents is not changed.",
  ),
  group: accountAttribute("The group, by name or number, of the directory."),
  ...hostPathAttributes,
};
type Schema = typeof attributes;

const accessOf = ({ sudo, mode, owner, group }: Pick<Stored<Schema>, "sudo" | "mode" | "owner" | "group">): Access => ({
  sudo: sudo === true,
  owner: owner ?? undefined,
  group: group ?? undefined,
  directoryMode: mode === null ? "any" : "set",
});

async function write(input: Input<Schema>, prior: State<Schema> | null, context: ApplyContext<Schema, RemoteProvider>) {
  const { writeSource } = await import("./host-path-write");
  const source = directorySource(parseMode(input.mode ?? "755"));
  return writeSource(input, prior, context, async () => ({ ...accessOf(input), source }));
}

export const directory = resource<Schema, RemoteProvider>({
  doc: "A directory on a Unix host, with its mode and owner. Its contents are left alone.",
  notes:
    "A destroy removes the directory only if it is empty and was created by this provider. If a `frostmoln_file` with `purge` manages a parent directory, it leaves this directory's contents alone.",
  attributes,
  validate: validateSsh,
  async plan(draft, context) {
    await planHostPath(draft, context);
    refuseSharedDestination(draft, { entries: [{ path: "", kind: "directory" }] }, context);
    planRevision(draft, (["mode", "owner", "group"] as const).some(draft.changed), context);
  },
  create: (input, context) => write(input, null, context),
  update: ({ input, prior }, context) => write(input, prior, context),
  read: (prior, context) =>
    refreshHostPath(prior, context, async (host, manifest) =>
      (await driftOf(host, manifest, accessOf(prior))).map(describeDrift),
    ),
  delete: deleteHostPath,
});
