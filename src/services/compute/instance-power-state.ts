import type { ApiObject, Created, ObjectHandle } from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Attributes, Networks } from "./instance-attributes";

export const STATUS_AFTER = { stop: "SHUTOFF", start: "ACTIVE" };

/** Undefined for a status that is neither, such as that of a resize. */
export const powerStateOf = (status: string | null) =>
  status === STATUS_AFTER.start ? "running" : status === STATUS_AFTER.stop ? "stopped" : undefined;

/** The work of starting or stopping the instance at this path, for `change`. */
export const powerChange = (path: string, verb: keyof typeof STATUS_AFTER) => ({
  what: `the instance to ${verb}`,
  send: { method: "POST", path: `${path}/${verb}` } as const,
  isDone: (now: ApiObject<Attributes, Networks>) => now.status === STATUS_AFTER[verb],
  failure: (now: ApiObject<Attributes, Networks>) => now.status === "ERROR" && "Its status became ERROR.",
});

export async function setPower(instance: ObjectHandle<Attributes, Networks>, verb: keyof typeof STATUS_AFTER) {
  const work = powerChange(instance.path, verb);
  if (!work.isDone(await instance.get())) await instance.change(work);
}

/** The platform boots every new instance. A failure only warns, since an error would have Terraform replace it. */
export async function stopIfWanted(created: Created<Attributes, Networks>): Promise<void> {
  if (created.input.power_state !== "stopped") return;
  await setPower(created, "stop").catch((error: unknown) =>
    created.warn(
      `The instance "${created.input.name}" was created, but was not seen to stop`,
      `${messageOf(error)}\n\nIf it runs, the next apply stops it.`,
      "power_state",
    ),
  );
}
