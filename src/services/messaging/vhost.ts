import { keyed, lookupOf } from "../../engine";
import { deleteObject } from "./changes";
import { nameAttribute, objectAttributes, objectDeclaration, objectRoute, type Progress } from "./objects";

const id = "{instance_id}/{name}";
const createPath = "/messaging/{instance_id}/vhosts";

const attributes = {
  ...objectAttributes(id),
  name: nameAttribute("Name of the vhost.", "the broker cannot rename a vhost"),
};

export const vhost = keyed<typeof attributes, Progress>({
  ...objectDeclaration("vhost"),
  doc: "A virtual host on a messaging instance: a space of its own for queues and exchanges. Deleting it deletes its messages.",
  key: ["instance_id", "name"],
  id,
  createPath,
  route: { ...objectRoute, path: `${createPath}/{name}`, list: { key: "vhosts", partial: true } },
  loses: ({ status }) =>
    status === "error" ? "nothing, since the broker never had it" : "all its queues and messages",
  attributes,
  delete: deleteObject,
});

export const vhostLookup = lookupOf(vhost, { doc: "Finds a vhost of a messaging instance." });
