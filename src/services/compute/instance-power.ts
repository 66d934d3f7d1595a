import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { perform } from "../../api/operations";
import { type Limit, pollUntil } from "../../api/poll";
import { oneOf } from "../../engine/checks";
import { checkDuration } from "../../engine/duration";
import { checkId, idType } from "../../engine/ids";
import type { PlatformProvider } from "../../engine/platform";
import { limitFor } from "../../engine/timeouts";
import { action, defaulted, Failure, required, string } from "../../framework";
import { instance } from "./instance";

const DEFAULT_TIMEOUT = "10m";
const STATUS_AFTER = { stop: "SHUTOFF", start: "ACTIVE" };

const attributes = {
  instance_id: required(idType, "ID of the instance.", { check: checkId }),
  operation: required(string, "`start`, `stop`, or `restart`, which is a stop and then a start.", {
    check: oneOf(["start", "stop", "restart"], { reboot: "restart", shutdown: "stop", on: "start", off: "stop" }),
  }),
  timeout: defaulted(string, DEFAULT_TIMEOUT, "Limit on each wait.", { check: checkDuration }),
};

export const instancePower = action<typeof attributes, PlatformProvider>({
  doc: "Starts, stops or restarts an instance, and waits for its status. One that is there already is left alone.",
  attributes,
  async invoke({ instance_id, operation, timeout }, context) {
    const api = await context.provider.platform.api(context);
    const limit = limitFor("timeout", timeout, DEFAULT_TIMEOUT);
    try {
      if (operation !== "start") await bringTo("stop", api, instance_id, limit, context.progress);
      if (operation !== "stop") await bringTo("start", api, instance_id, limit, context.progress);
    } catch (error) {
      throw error instanceof ApiError
        ? new Failure(`Cannot ${operation} instance ${instance_id}`, error.message)
        : error;
    }
  },
});

async function bringTo(
  verb: "stop" | "start",
  api: Api,
  id: string,
  limit: Limit,
  progress: (message: string) => void,
) {
  const wanted = STATUS_AFTER[verb];
  let found = await instance.get(api, { id });
  if (found.status === wanted) return progress(`${found.name} is ${wanted} already`);

  const arrived = async (bounded: Api) => {
    found = await instance.get(bounded, { id });
    if (found.status === "ERROR") throw new ApiError("Its status became ERROR.");
    return found.status === wanted;
  };
  progress(`Asking ${found.name} to ${verb}`);
  await perform(api, { method: "POST", path: `${instance.pathOf({ id })}/${verb}` }, limit, arrived);
  await pollUntil(api, limit, {
    look: async (bounded) => (await arrived(bounded)) || undefined,
    describe: () => `Its status was ${found.status}.`,
  });
  progress(`${found.name} is ${wanted}`);
}
