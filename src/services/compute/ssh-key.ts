import * as v from "valibot";
import { listAll } from "../../api/paging";
import { text } from "../../api/shapes";
import {
  checkWith,
  computed,
  createdAt,
  identifier,
  keyed,
  nullableString,
  required,
  spelled,
  strictTags,
  string,
} from "../../engine";

/** The type and the key itself. The comment and the line end do not make it another key. */
const material = (key: string) => key.trim().split(/\s+/, 2).join(" ");
const publicKey = spelled((a, b) => material(a) === material(b));

const replace = "the platform cannot edit a key";

export const sshKey = keyed({
  noun: "SSH key",
  doc: "A public SSH key, which instances name in `ssh_key_names`. Replacing it does not change the instances that have it.",
  version: 2,
  upgrade: (stored) => ({ ...stored, id: stored.name }),
  // The reply has a UUID too, but no path takes it.
  key: ["name"],
  path: "/sshkeys/{name}",
  updateMethod: "PATCH",
  createPath: "/sshkeys",
  tags: strictTags,
  attributes: {
    id: identifier("The name of the key."),
    name: required(string, "Name of the key, unique in the tenant.", {
      replace,
      check: (name) => (/^\.{0,2}$/.test(name) ? "A name cannot be empty or only dots." : undefined),
    }),
    public_key: required(publicKey, "The key in OpenSSH form, as in an `id_ed25519.pub`.", {
      replace,
      showDrift: "never",
      send: (key) => key.trim(),
    }),
    fingerprint: computed(nullableString, "SHA256 fingerprint."),
    created_at: createdAt,
  },
  validate({ public_key }, report) {
    // With no path, so that Terraform does not print the line.
    if (typeof public_key === "string" && public_key.includes("PRIVATE KEY")) {
      report.error("public_key holds a private key", "Nothing was sent. Use the file that ends in .pub.");
    }
  },
  // An unknown ID would replace every instance that names the key by it.
  plan: ({ prior, planned, set }) => (prior ? undefined : set({ id: planned.name })),
});

// This list is a guess, and nothing else depends on it, so its failure is no finding.
checkWith(sshKey, {
  places: (api) => listAll(api, { path: "/sshkeys", item: v.object({ name: text }) }).catch(() => []),
});
