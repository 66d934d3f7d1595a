import * as v from "valibot";
import { path } from "../../api/endpoint";
import { someText } from "../../api/shapes";
import {
  bool,
  computed,
  createdAt,
  defaulted,
  entity,
  lengthBetween,
  listOf,
  nullableString,
  oneOf,
  required,
  shapeOf,
  string,
  temporaryCredential,
} from "../../engine";
import { enableFirst, NOT_ENABLED, registryTags } from "./common";

const CREDENTIALS = "/registry/credentials";
const CAPABILITY = "What the credential may do: `pull`, or `push`, which includes pulling.";
const checkCapability = oneOf(["pull", "push"], { read: "pull", write: "push" });

const login = {
  username: computed(string, "User name to log in with. It starts with `robot$`."),
  endpoint: computed(nullableString, "Host name to log in to."),
  namespaces: computed(listOf(string), "Namespaces that the credential can access. Each new cache adds one."),
};

const advice = {
  ...enableFirst,
  quota_exceeded: "The tenant has as many registry credentials as it may, temporary ones included. Delete one first.",
};

export const credential = entity({
  noun: "registry credential",
  doc: "A user name and a secret for the tenant's container registry. It never expires.",
  notes:
    "The platform returns `secret` only when it creates the credential. It is stored in state, and is null after an import. To [rotate it](../guides/rotating-credentials.md), apply with `-replace`. For a credential that only one run needs, use the ephemeral resource of the same name, which stores nothing.",
  path: CREDENTIALS,
  list: { use: "search", emptyIf: NOT_ENABLED },
  updateMethod: "PATCH",
  tags: registryTags,
  loses: "its secret, so that whatever logs in with it is locked out until it has the new one",
  attributes: {
    id: computed(string, "ID of the credential, a whole number."),
    name: required(string, "Name of the credential.", {
      replace: "a credential cannot be renamed",
      check: lengthBetween(1, 128),
    }),
    capability: defaulted(string, "pull", CAPABILITY, {
      replace: "a credential's rights are fixed",
      check: checkCapability,
    }),
    ...login,
    secret: computed(nullableString, "Password to log in with.", { sensitive: true, returnedOnce: true }),
    disabled: computed(bool, "True while the registry is suspended."),
    created_at: createdAt,
  },
  advice: () => advice,
});

const Issued = v.object({ id: v.union([someText, v.pipe(v.number(), v.safeInteger())]), secret: someText });

export const ephemeralCredential = temporaryCredential({
  noun: "registry credential",
  doc: "A login to the tenant's container registry that lasts for one plan or one apply, and is never stored.",
  notes: "While it exists, it counts against the tenant's limit on registry credentials.",
  attributes: {
    capability: defaulted(string, "pull", CAPABILITY, { check: checkCapability }),
    id: computed(string, "ID of the credential."),
    name: computed(string, "Name that the provider gave the credential."),
    ...login,
    secret: computed(string, "Password to log in with.", { sensitive: true }),
  },
  advice,
  list: (api) => credential.findAll(api),
  create: (name, { capability }, api) => api.send({ method: "POST", path: CREDENTIALS, body: { name, capability } }),
  read(reply) {
    const { id, secret } = reply.parse(Issued);
    const shown = reply.parse(shapeOf({ ...login, name: computed(string, "") }));
    return { id: String(id), result: { ...shown, id: String(id), secret } };
  },
  pathOf: (id) => CREDENTIALS + path`/${id}`,
});
