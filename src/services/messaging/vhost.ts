import { keyed, lookupOf } from "../../engine";
import { deleteObject } from "./changes";
import { nameAttribute, objectAttributes, objectDeclaration } from "./objects";

const createPath = "/messaging/{instance_id}/vhosts";

const attributes = {
  ...objectAttributes("{instance_id}/{name}"),
  name: nameAttribute("Name of the vhost.", "the broker cannot rename a vhost"),
};

export const vhost = keyed({
  ...objectDeclaration("vhost"),
  doc: "A virtual host (vhost) on a messaging instance: a separate namespace for queues and exchanges. Deleting it deletes its messages.",
  key: ["instance_id", "name"],
  createPath,
  path: `${createPath}/{name}`,
  list: { key: "vhosts", use: "search" },
  protection: "data",
  loses: ({ status }) =>
    status === "error" ? "nothing, since the broker never had it" : "all its queues and messages",
  attributes,
  delete: deleteObject,
});

export const vhostLookup = lookupOf(vhost, { doc: "Finds a vhost of a messaging instance." });
