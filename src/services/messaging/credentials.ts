import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { pollUntil, shortLimit } from "../../api/poll";
import { numberOrZero, someText, text, textOrNull } from "../../api/shapes";
import {
  checkId,
  computed,
  ephemeralLookup,
  idType,
  isKnown,
  isRefusal,
  nullable,
  nullableString,
  number,
  optionalComputed,
  string,
} from "../../engine";
import { checkName } from "./objects";

const Credentials = v.object({
  host: textOrNull,
  amqpPort: numberOrZero,
  amqpsPort: numberOrZero,
  username: text,
  password: someText,
});

export const isNotReady = (error: unknown) => isRefusal(error, { code: "OBJECT_NOT_READY" });

export async function readCredentials(api: Api, instanceId: string | null, name: string | null) {
  const credentials = await api.get(path`/messaging/${instanceId}/users/${name}/credentials`, Credentials);
  if (credentials.username !== name) throw new ApiError(`Asked for ${name}, the platform answered with another user.`);
  return credentials;
}

/** For a user that may have been made a moment ago. */
export function awaitCredentials(api: Api, instanceId: string, name: string) {
  const look = (bounded: Api) =>
    readCredentials(bounded, instanceId, name).catch((error: unknown) => {
      if (isNotReady(error)) return undefined;
      throw error;
    });
  return pollUntil(api, shortLimit(), { look, describe: () => `The user ${name} was still not ready.` });
}

function checkUserId(id: string): string | undefined {
  const [instanceId = "", name = "", ...rest] = id.split("/");
  const isWhole = rest.length === 0 && !checkId(instanceId) && !checkName(name);
  return isWhole ? undefined : `${JSON.stringify(id)} is not {instance_id}/{name}. Use the user's id attribute.`;
}

const attributes = {
  id: optionalComputed(string, "The `id` of a `frostmoln_messaging_user`. Set this, or `instance_id` and `name`.", {
    check: checkUserId,
  }),
  instance_id: optionalComputed(idType, "ID of the messaging instance that the user belongs to.", { check: checkId }),
  name: optionalComputed(string, "Name of the user.", { check: checkName }),
  password: computed(string, "The user's password.", { sensitive: true }),
  host: computed(nullableString, "Host that clients connect to."),
  amqp_port: computed(nullable(number), "Port for AMQP without TLS. Null if TLS is required."),
  amqps_port: computed(nullable(number), "Port for AMQP with TLS. Null if the instance does not offer TLS."),
};

export const userCredentials = ephemeralLookup({
  noun: "the password of a messaging user",
  doc: "A messaging user's password, with the host and ports to connect to.",
  notes:
    "If the same apply creates the user, set `id`, so that Terraform waits for it. Also set `store_password = false` on the user's resource, or that resource stores the password in state.",
  attributes,
  validate({ id, instance_id, name }, { error }) {
    if (!isKnown([id, instance_id, name])) return;
    if (id === null ? instance_id === null || name === null : instance_id !== null || name !== null)
      error("Cannot tell which messaging user is meant", "Set either id, or both instance_id and name.");
  },
  async read(input, api) {
    const [instance_id = input.instance_id ?? "", name = input.name ?? ""] = input.id?.split("/") ?? [];
    const id = `${instance_id}/${name}`;
    const { password, host, amqpPort, amqpsPort } = await awaitCredentials(api, instance_id, name);
    return { id, instance_id, name, password, host, amqp_port: amqpPort || null, amqps_port: amqpsPort || null };
  },
});
