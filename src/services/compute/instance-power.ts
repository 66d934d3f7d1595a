import type { Api } from "../../api/api";
import { change } from "../../api/change";
import {
  action,
  checkDuration,
  checkId,
  defaulted,
  idType,
  limitFor,
  oneOf,
  type PlatformProvider,
  required,
  string,
  withApi,
} from "../../engine";
import { instance } from "./instance";
import { powerChange, STATUS_AFTER } from "./instance-power-state";

const DEFAULT_TIMEOUT = "10m";

const attributes = {
  instance_id: required(idType, "ID of the instance.", { check: checkId }),
  operation: required(string, "`start`, `stop`, or `restart`, which is a stop and then a start.", {
    check: oneOf(["start", "stop", "restart"], { reboot: "restart", shutdown: "stop", on: "start", off: "stop" }),
  }),
  timeout: defaulted(string, DEFAULT_TIMEOUT, "How long to wait for each start or stop.", { check: checkDuration }),
};

export const instancePower = action<typeof attributes, PlatformProvider>({
  doc: "Starts, stops or restarts an instance, and waits for its status. An instance that already has that status is left alone. To keep an instance running or stopped, set its `power_state`.",
  attributes,
  invoke: ({ instance_id: id, operation, timeout }, context) =>
    withApi(context, `Cannot ${operation} instance ${id}`, async ({ api, progress }) => {
      const read = (asking: Api) => instance.get(asking, { id });
      for (const verb of (["stop", "start"] as const).filter((one) => operation === one || operation === "restart")) {
        const wanted = STATUS_AFTER[verb];
        const { name, status } = await read(api);
        if (status !== wanted) {
          progress(`Asking ${name} to ${verb}`);
          await change(api, limitFor("timeout", timeout, DEFAULT_TIMEOUT), {
            ...powerChange(instance.pathOf({ id }), verb),
            read,
          });
        }
        progress(`${name} is ${wanted}${status === wanted ? " already" : ""}`);
      }
    }),
});
