// What vhosts, users and permissions have in common.

import * as v from "valibot";
import { textOrNull } from "../../api/shapes";
import {
  ANY_UPDATE,
  type ApiObject,
  allTimeouts,
  computed,
  matching,
  nullableString,
  type Planning,
  parentId,
  type Reading,
  required,
  type Stored,
  string,
  type TypeName,
  timestamps,
} from "../../engine";

export const checkName = matching(
  /^[A-Za-z\d][\w.-]{0,63}$/,
  "Use 1 to 64 letters, digits and ._-, starting with a letter or digit.",
);

export const nameAttribute = (doc: string, replace: string, references?: TypeName) =>
  required(string, doc, { replace, check: checkName, references });

export const objectAttributes = (idForm: string) => ({
  id: computed(string, `\`${idForm}\`.`),
  instance_id: parentId(
    "frostmoln_messaging_instance",
    "Messaging instance that it belongs to.",
    "the platform cannot move anything between instances",
  ),
  status: computed(nullableString, "`pending`, `ready`, `deleting` or `error`."),
  failure_reason: computed(nullableString, "Why the last change failed, such as `BROKER_REFUSED`.", {
    changesWith: ANY_UPDATE,
  }),
  failure_message: computed(nullableString, "Why the last change failed, in words.", { changesWith: ANY_UPDATE }),
  ...timestamps,
});

export type Common = ReturnType<typeof objectAttributes>;

const Progress = v.object({ operationId: textOrNull });
export type Progress = v.InferOutput<typeof Progress>;
export type BrokerObject = ApiObject<Common, Progress>;

export const failureOf = ({ shown }: BrokerObject): string =>
  [shown.failure_reason, shown.failure_message].filter(Boolean).join(": ");

export const objectDeclaration = (noun: string) =>
  ({
    noun,
    operations: "ignored",
    extra: Progress,
    timeouts: allTimeouts("30m"),
    statuses: { ready: ["ready"], failed: ["error"], reason: failureOf },
    // The broker makes one change at a time, and fails one that has been queued for long.
    lock: "instance_id",
    retries: [{ code: "OPERATION_IN_PROGRESS" }, { code: "ROTATION_IN_PROGRESS" }],
    advice: () => ({
      OBJECT_EXISTS:
        "Names that differ only in letter case count as one. Import the one that exists, or choose another.",
      OBJECT_NOT_READY: "Refer to the user's and the vhost's resources, so that Terraform makes them first.",
      CAPABILITY_ABSENT: "This instance is too old for vhosts, users and permissions. Make a new instance.",
    }),
    observe(found: BrokerObject, _: Stored<Common>, { warn }: Pick<Reading<Common>, "warn">): undefined {
      if (found.status === "error") {
        const detail = `The broker never had it, so the next apply recreates it. ${failureOf(found)}`;
        warn(`The ${noun} ${found.id} has the status error`, detail.trim());
      }
    },
    plan({ prior, replace }: Pick<Planning<Common>, "prior" | "replace">) {
      if (prior?.status === "error") replace("status");
    },
  }) as const;
