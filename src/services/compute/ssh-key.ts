import * as v from "valibot";
import type { Api } from "../../api/api";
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
  strictTags,
  string,
} from "../../engine";
import { openSshForm, optionsIn, publicKeyType, whyNoPublicKey } from "./public-key-text";

const replace = "the platform cannot edit a key";

const HAS_OPTIONS =
  "It has options before the key. Nothing shows that the platform keeps them, and the key would then log in without these limits. Remove them, or write the line to authorized_keys with user data.";

export const sshKey = keyed({
  noun: "SSH key",
  doc: "A public SSH key, for the `ssh_key_names` of instances. Replacing it does not change the instances that already have it.",
  notes:
    "The key is sent in OpenSSH form, and only the key itself is compared: a different comment, line ending or file format plans no change. Options from an `authorized_keys` line, such as `from=`, are refused, since nothing shows that the platform keeps them.",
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
    public_key: required(
      publicKeyType,
      "The public key, in OpenSSH form as in `id_ed25519.pub`, or in RFC 4716 form.",
      {
        replace,
        showDrift: "never",
        send: openSshForm,
      },
    ),
    fingerprint: computed(nullableString, "SHA256 fingerprint."),
    created_at: createdAt,
  },
  validate({ public_key }, report) {
    // With no path, so that Terraform does not print the line.
    if (typeof public_key === "string" && /PRIVATE KEY|PuTTY-User-Key-File/.test(public_key)) {
      report.error("public_key holds a private key", "Nothing was sent. Use the file that ends in .pub.");
    }
  },
  plan({ prior, planned: { name, public_key }, action, set, refuse }) {
    // An unknown ID would replace every instance that names the key by it.
    if (!prior) set({ id: name });
    if (action() === "update" || typeof public_key !== "string") return;
    const detail = whyNoPublicKey(public_key) || (optionsIn(public_key) && HAS_OPTIONS);
    if (detail) refuse({ summary: "Invalid public_key", detail, at: "public_key" });
  },
});

export const sshKeyNames = (api: Api) => listAll(api, { path: "/sshkeys", item: v.object({ name: text }) });

// This list is a guess, and no plan depends on it, so its failure is no finding.
checkWith(sshKey, { places: (api) => sshKeyNames(api).catch(() => []) });
