import * as v from "valibot";
import { collection } from "../../api/collection";
import { someText, tags, textOrEmpty, textOrNull } from "../../api/shapes";
import { identifier } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { gatewayAndKeyTags } from "../../engine/tag-families";
import { computed, nullable, required, spelled, string } from "../../framework";

const SshKey = v.pipe(
  v.object({ name: someText, publicKey: textOrEmpty, fingerprint: textOrNull, createdAt: textOrNull, tags }),
  // The reply has a UUID too, but no path takes it.
  v.transform((key) => ({ ...key, id: key.name })),
);

const sshKeys = collection({ path: "/sshkeys", key: "sshKeys", item: SshKey });

/** The type and the key itself. The comment and the line end do not make it another key. */
const material = (key: string) => key.trim().split(/\s+/, 2).join(" ");
const sameKey = (a: string, b: string) => material(a) === material(b);

const IMMUTABLE = "the platform cannot edit a key";

export const sshKey = objectResource({
  noun: "SSH key",
  doc: "A public SSH key, which instances name in `ssh_key_names`. Replacing it does not change the instances that have it.",
  attributes: {
    id: identifier("The name of the key."),
    name: required(string, "Name of the key, unique in the tenant.", {
      replace: IMMUTABLE,
      check: (name) => (/^\.{0,2}$/.test(name) ? "A name cannot be empty or only dots." : undefined),
    }),
    public_key: required(spelled(sameKey), "The key in OpenSSH form, as in an `id_ed25519.pub`.", {
      replace: IMMUTABLE,
    }),
    fingerprint: computed(nullable(string), "SHA256 fingerprint.", { stable: true }),
    created_at: computed(nullable(string), "Time of creation.", { stable: true }),
  },
  version: 2,
  upgrade: (stored) => ({ ...stored, id: stored.name }),
  identity: ["name"],
  tags: gatewayAndKeyTags,
  idFor: ({ name }) => name ?? "",
  // There is no known route that lists keys.
  store: () => ({ path: sshKeys.path, find: sshKeys.find }),

  validate({ public_key }, report) {
    // With no path, so that Terraform does not print the line.
    if (typeof public_key === "string" && public_key.includes("PRIVATE KEY")) {
      report.error("public_key holds a private key", "Nothing was sent. Use the file that ends in .pub.");
    }
  },
  // An unknown ID would replace every instance that names the key by it.
  plan: (draft) => (draft.prior ? undefined : draft.set({ id: draft.planned.name })),

  observe: (key, _, { importing }) => ({
    public_key: importing ? key.publicKey : undefined,
    fingerprint: key.fingerprint,
    created_at: key.createdAt,
  }),
  create: ({ name, public_key }, tags) => ({ body: { name, publicKey: public_key.trim(), tags } }),
  matches: (key, wanted) => sameKey(key.publicKey, wanted.public_key ?? ""),
  update: ({ id, step }, { api }) =>
    step(["tags"], (tags) => api.send({ method: "PATCH", path: sshKeys.pathOf(id), body: { tags } })),
});
