import { keyed, lookupOf, required, string } from "../../engine";
import { deleteObject, progressFrom } from "./changes";
import { nameAttribute, objectAttributes, objectDeclaration } from "./objects";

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
    { check: checkPattern },
  );

const attributes = {
  ...objectAttributes("{instance_id}/{user}/{vhost}"),
  user: nameAttribute("User who gets the permission.", "a permission belongs to its user", "frostmoln_messaging_user"),
  vhost: nameAttribute(
    "Virtual host that the permission applies in.",
    "a permission belongs to its vhost",
    "frostmoln_messaging_vhost",
  ),
  configure: pattern("make and delete"),
  write: pattern("publish to"),
  read: pattern("consume from"),
};

export const permission = keyed({
  ...objectDeclaration("messaging permission"),
  doc: "What one user may do in one vhost of a messaging instance.",
  key: ["instance_id", "user", "vhost"],
  path: `${listPath}/{vhost}`,
  list: { path: listPath, key: "permissions", use: "search" },
  attributes,
  update: ({ input, path, get, change, save, sendChanged }) =>
    sendChanged(async (body) => {
      // The PUT would recreate it if it had gone.
      const { hasBegun, failure } = progressFrom(await get());
      await change({
        what: "the broker to make the change",
        send: { method: "PUT", path, body },
        hasBegun,
        isDone: ({ status, shown }) =>
          status === "ready" && !shown.failure_reason && PATTERNS.every((name) => shown[name] === input[name]),
        failure(now) {
          if (failure(now)) save(now.shown);
          return failure(now);
        },
      });
    }),
  delete: deleteObject,
});

export const permissionLookup = lookupOf(permission, { doc: "Finds what a user may do in a vhost." });
