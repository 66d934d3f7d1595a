import * as v from "valibot";
import { someText } from "../../api/shapes";
import { computed, listOf, optional, string, temporaryCredential } from "../../engine";
import { credential } from "./credential";
import { ACTIONS_DOC, BUCKETS_DOC, checkActions, warnOfEmptyLimits } from "./limits";

const Made = v.object({ accessKeyId: someText, secretAccessKey: someText, name: v.nullish(v.string(), "") });

export const temporaryS3Credential = {
  ...temporaryCredential({
    noun: "S3 credential",
    doc: "An access key for the platform's S3 storage that lasts for one run.",
    attributes: {
      description: optional(string, "What the credential is for."),
      allowed_buckets: optional(listOf(string), BUCKETS_DOC),
      allowed_actions: optional(listOf(string), ACTIONS_DOC, { check: checkActions }),
      id: computed(string, "The access key ID."),
      name: computed(string, "Name that the provider gave the credential."),
      secret_access_key: computed(string, "The secret access key.", { sensitive: true }),
    },
    list: (api) => credential.findAll(api),
    create(name, { description, allowed_buckets, allowed_actions }, api) {
      const body = {
        name,
        description: description ?? undefined,
        allowedBuckets: allowed_buckets ?? undefined,
        allowedActions: allowed_actions ?? undefined,
      };
      return api.send({ method: "POST", path: "/credentials", body });
    },
    read(reply) {
      const { accessKeyId: id, secretAccessKey, name } = reply.parse(Made);
      return { id, result: { id, name, secret_access_key: secretAccessKey } };
    },
    pathOf: (id) => credential.pathOf({ id }),
  }),
  validate: warnOfEmptyLimits,
};
