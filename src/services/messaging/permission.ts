import { ApiError } from "../../api/api-error";
import { keyed, lookupOf, required, string } from "../../engine";
import { awaitOutcome, changeFailed, deleteObject } from "./changes";
import { nameAttribute, objectAttributes, objectDeclaration, objectRoute, type Progress } from "./objects";

const id = "{instance_id}/{user}/{vhost}";
const listPath = "/messaging/{instance_id}/users/{user}/permissions";
const PATTERNS = ["configure", "write", "read"] as const;

function checkPattern(text: string): string | undefined {
  if (text === "") return 'It must not be empty. To grant nothing, use "^$".';
  if (text.startsWith("-")) return 'It must not start with "-". Write "[-]" for a hyphen there.';
  return Buffer.byteLength(text) > 255 ? "It must have at most 255 bytes." : undefined;
}

const pattern = (what: string) =>
  required(
    string,
    `Regular expression for the queues and exchanges that the user may ${what}. \`^$\` grants nothing.`,
    {
      check: checkPattern,
    },
  );

const attributes = {
  ...objectAttributes(id),
  user: nameAttribute("Name of the user.", "a permission belongs to its user"),
  vhost: nameAttribute("Name of the vhost.", "a permission belongs to its vhost"),
  configure: pattern("make and delete"),
  write: pattern("publish to"),
  read: pattern("consume from"),
};

export const permission = keyed<typeof attributes, Progress>({
  ...objectDeclaration("messaging permission"),
  doc: "What one user may do in one vhost of a messaging instance.",
  key: ["instance_id", "user", "vhost"],
  id,
  route: { ...objectRoute, path: `${listPath}/{vhost}`, list: { path: listPath, key: "permissions", partial: true } },
  attributes,
  update: (update) =>
    update.step(PATTERNS, async (body) => {
      // The PUT would make it anew if it had gone.
      const before = await update.get();
      await update.write({ method: "PUT", path: update.path, body });
      const isDone = ({ shown }: typeof before) => PATTERNS.every((name) => shown[name] === update.input[name]);
      const found = await awaitOutcome(update, before, isDone);
      if (!found) throw new ApiError("Someone else deleted it meanwhile. Plan again to have it made anew.");
      if (!found.shown.failure_reason) return;
      update.save(found.shown);
      throw changeFailed(update.api, found);
    }),
  delete: deleteObject,
});

export const permissionLookup = lookupOf(permission, { doc: "Finds what a user may do in a vhost." });
