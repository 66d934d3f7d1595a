import * as v from "valibot";
import { byTag, kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newUuid } from "../../platform/random";
import { assignGiven, newRecord, type Stored } from "../../platform/record";
import { invalid, optionalText, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { omitEmpty, shownTags } from "../../platform/wire";
import { settings } from "./settings";

/** Its name is its access key ID, and `label` is what the API calls its name. */
interface Credential extends Stored {
  label: string;
  secretAccessKey: string;
  allowedBuckets?: string[];
  allowedActions?: string[];
  ipWhitelist?: string[];
}

const credentials = store<Credential>({ noun: "S3 credential", key: "name" });

const NEVER_GRANTED = ["s3:PutBucketAcl", "s3:PutBucketPolicy", "s3:PutBucketTagging"];
const texts = v.optional(v.array(requiredText));
const limits = { allowedBuckets: texts, allowedActions: texts, ipWhitelist: texts };

export const credentialKind = kind(credentials, {
  name: "s3Credentials",
  path: "/credentials",
  wire: (credential) =>
    omitEmpty({
      accessKeyId: credential.name,
      name: credential.label,
      description: credential.description,
      allowedBuckets: credential.allowedBuckets,
      allowedActions: credential.allowedActions,
      ipWhitelist: credential.ipWhitelist,
      status: credential.status,
      tags: shownTags(credential),
      createdAt: credential.createdAt,
    }),
  tagRules: strictTags,
  create: {
    body: v.object({ name: requiredText, description: optionalText, ...limits, tags: optionalTags }),
    make({ name, description, tags, ...given }, { tenant, call }) {
      // A seed may have a whitelist, which makes it an old credential.
      if (call && given.ipWhitelist?.length && !settings.of(tenant).s3IpWhitelistAllowed) {
        throw new Refusal(400, "ip_whitelist_unavailable", "IP whitelists are not available at present");
      }
      const refused = given.allowedActions?.find((action) => NEVER_GRANTED.includes(action));
      if (refused) throw invalid("allowedActions", `${refused} cannot be granted`);
      // The tenant's default tags are not merged here.
      const record = newRecord(tenant, "active", { description, tags: tags ?? {} });
      const accessKeyId = `MOCK${record.id.replaceAll("-", "").slice(0, 16).toUpperCase()}`;
      const secretAccessKey = `mock-s3-secret-${newUuid(tenant.settings)}`;
      return { ...record, ...given, name: accessKeyId, label: name, secretAccessKey };
    },
    reply: (shown, { name, secretAccessKey }, { tenant }) => ({
      ...shown,
      accessKeyId: settings.of(tenant).s3OmitsAccessKeyId ? undefined : name,
      secretAccessKey,
    }),
  },
  list: { key: "credentials", filters: { tag: byTag } },
  update: { method: "PUT", body: v.strictObject({ tags: optionalTags }) },
  delete: {},
  control: {
    seedDefaults: { name: "seeded" },
    hidden: ({ secretAccessKey }) => ({ secretAccessKey }),
    patch: { body: v.object(limits), apply: (credential, input) => assignGiven(credential, input) },
  },
});
