// What vhosts, users and permissions have in common.
import * as v from "valibot";
import { path } from "../../api/endpoint";
import { textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  computed,
  createdAt,
  type Draft,
  type Found,
  matching,
  mustExist,
  nullableString,
  parentId,
  type Reading,
  required,
  type Stored,
  string,
  updatedAt,
} from "../../engine";

export const checkName = matching(
  /^[A-Za-z\d][\w.-]{0,63}$/,
  "Use 1 to 64 letters, digits and ._-, starting with a letter or digit.",
);

export const nameAttribute = (doc: string, replace: string) => required(string, doc, { replace, check: checkName });

export const objectAttributes = (idForm: string) => ({
  id: computed(string, `\`${idForm}\`.`, { stable: true }),
  instance_id: parentId("Messaging instance that it is in.", "it belongs to its instance", {
    verify: mustExist("messaging instance", (id) => path`/messaging/${id}`),
  }),
  status: computed(nullableString, "`pending`, `ready`, `deleting` or `error`."),
  failure_reason: computed(nullableString, "Why the last change failed, such as `BROKER_REFUSED`."),
  failure_message: computed(nullableString, "The same in words."),
  created_at: createdAt,
  updated_at: updatedAt,
});

export type Common = ReturnType<typeof objectAttributes>;

const Progress = v.object({ operationId: textOrNull });
export type Progress = v.InferOutput<typeof Progress>;
export type BrokerObject = Found<Common, Progress>;

export const failureOf = ({ shown }: BrokerObject): string =>
  [shown.failure_reason, shown.failure_message].filter(Boolean).join(": ");

/** The failure's message is translated unless a language is asked for. */
export const objectRoute = { ignoreOperations: true, headers: { "accept-language": "en" } } as const;

export const objectDeclaration = (noun: string) =>
  ({
    noun,
    version: 1,
    extra: Progress,
    timeouts: allTimeouts("30m"),
    statuses: { ready: ["ready"], failed: ["error"], reason: failureOf },
    // The broker makes one change at a time, and fails one that has been queued for long.
    lock: "instance_id",
    retryable: [{ code: "OPERATION_IN_PROGRESS" }, { code: "ROTATION_IN_PROGRESS" }],
    advice: () => ({
      OBJECT_EXISTS:
        "Names that differ only in letter case count as one. Import the one that exists, or choose another.",
      OBJECT_NOT_READY: "Refer to the user's and the vhost's resources, so that Terraform makes them first.",
      CAPABILITY_ABSENT: "This instance is too old for vhosts, users and permissions. Make a new instance.",
    }),
    observe(found: BrokerObject, _: Stored<Common>, { warn }: Pick<Reading<Common>, "warn">) {
      if (found.status === "error") {
        const detail = `The broker never had it, so the next apply makes it anew. ${failureOf(found)}`;
        warn(`The ${noun} ${found.id} has the status error`, detail.trim());
      }
      return {};
    },
    plan({ prior, replace }: Pick<Draft<Common>, "prior" | "replace">) {
      if (prior?.status === "error") replace("status");
    },
  }) as const;
