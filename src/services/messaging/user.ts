import { ApiError, isGone } from "../../api/api-error";
import {
  bool,
  type Created,
  computed,
  defaulted,
  isKnown,
  keyed,
  lookupOf,
  nullableString,
  required,
  string,
  UNKNOWN,
  type Update,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { deleteObject } from "./changes";
import { awaitCredentials, isNotReady, readCredentials } from "./credentials";
import { checkName, objectAttributes, objectDeclaration, type Progress } from "./objects";

const createPath = "/messaging/{instance_id}/users";
const common = objectDeclaration("messaging user");

const attributes = {
  ...objectAttributes("{instance_id}/{name}"),
  name: required(string, "Name of the user.", {
    replace: "the broker cannot rename a user",
    check: (name) => (name === "guest" ? "The broker reserves this name. Choose another." : checkName(name)),
  }),
  password: computed(nullableString, "Password of the user. Null if `store_password` is `false`.", {
    field: false,
    sensitive: true,
  }),
  store_password: defaulted(bool, true, "Whether to store `password` in state.", { local: true }),
};
type User = typeof attributes;

const unreadable = (name: string | null, error: unknown) =>
  [
    `The password of the messaging user ${JSON.stringify(name)} cannot be read just now`,
    `${messageOf(error)}\n\nState keeps what it has, and the next refresh tries again.`,
  ] as const;

export const user = keyed({
  ...common,
  doc: "A user of a messaging instance. The platform generates the password. The user can do nothing without a `frostmoln_messaging_permission`.",
  notes:
    "To keep the password out of state, set `store_password = false` and read it with the ephemeral `frostmoln_messaging_user`. An import leaves `password` null until the first apply.",
  key: ["instance_id", "name"],
  createPath,
  path: `${createPath}/{name}`,
  list: { key: "users", use: "search" },
  loses: ({ status }) =>
    status === "error" ? "nothing, since the broker never had it" : "its password, so its clients need the new one",
  attributes,
  plan({ prior, planned: { store_password }, changed, set, replace }) {
    common.plan({ prior, replace });
    if (store_password === false) set({ password: null });
    else if (!isKnown(store_password) || changed("store_password")) set({ password: UNKNOWN });
  },
  async readMore(_, { instance_id, name, store_password }, { api, warn, importing }) {
    // An import does not see the configuration, so it leaves the password to the first apply, which does.
    if (importing) return { store_password: false };
    if (store_password === false) return {};
    try {
      return { password: (await readCredentials(api, instance_id, name)).password };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!isNotReady(error) && !isGone(error)) warn(...unreadable(name, error));
      return {};
    }
  },
  completeCreate: (created) => created.settled().then(() => savePassword(created)),
  update: savePassword,
  delete: deleteObject,
});

async function savePassword({ api, input, save, warn }: Created<User, Progress> | Update<User, Progress>) {
  const { instance_id, name, store_password } = input;
  if (!store_password) return;
  await awaitCredentials(api, instance_id, name).then(
    ({ password }) => save({ password }),
    (error: unknown) => warn(...unreadable(name, error)),
  );
}

export const userLookup = lookupOf(user, {
  doc: "Finds a user of a messaging instance. It does not return the password.",
});
