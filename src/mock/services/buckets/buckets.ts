import * as v from "valibot";
import { kind } from "../../kind/kind";
import { assignGiven, newRecord } from "../../platform/record";
import { conflict } from "../../platform/refusal";
import { REGIONS } from "../../platform/regions";
import { count } from "../../platform/settings";
import { optionalTags, tagRules } from "../../platform/tags";
import { omitEmpty, shownTags } from "../../platform/wire";
import { addPortalRule } from "./configurations";
import { type Bucket, buckets, noStorageAccount } from "./records";
import { settings } from "./settings";

const RESERVED_TAGS = ["tenant-id", "created-at", "acl", "storage-class", "quota-bytes", "cors-config"];

const bucketName = v.pipe(
  v.string(),
  v.regex(/^(?!.*\.\.)(?!(\d+\.){3}\d+$)[a-z\d][a-z\d.-]{1,61}[a-z\d]$/, "is not a valid bucket name"),
);
const acl = v.picklist(["private", "public-read"]);
const changeable = { versioning: v.optional(v.picklist(["enabled", "suspended", "disabled"])), acl: v.optional(acl) };

export const bucketKind = kind(buckets, {
  name: "buckets",
  path: "/buckets",
  wire: (bucket, spell, tenant) =>
    omitEmpty({
      name: bucket.name,
      tenantId: spell("ten", tenant.id),
      region: bucket.region,
      defaultStorageClass: bucket.defaultStorageClass,
      versioning: bucket.versioning,
      acl: settings.of(tenant).bucketAclUnreadable ? undefined : bucket.acl,
      objectCount: bucket.objectCount,
      totalSize: bucket.totalSize,
      quotaBytes: bucket.quotaBytes,
      tags: shownTags(bucket),
      createdAt: bucket.createdAt,
      updatedAt: bucket.updatedAt ?? bucket.createdAt,
    }),
  tagRules: tagRules(Infinity, (key) => RESERVED_TAGS.includes(key) && "is reserved"),
  guard({ tenant, params }) {
    if (params.length > 0 && settings.of(tenant).storageAccountUnresolved === "buckets") throw noStorageAccount();
  },
  create: {
    body: v.object({
      name: bucketName,
      region: v.nullish(v.picklist(REGIONS.map(({ id }) => id)), "sweden"),
      defaultStorageClass: v.nullish(
        v.picklist(["STANDARD", "STANDARD_IA", "REDUCED_REDUNDANCY", "GLACIER"]),
        "STANDARD",
      ),
      versioning: v.nullish(v.boolean()),
      acl: v.nullish(acl, "private"),
      tags: optionalTags,
    }),
    make: ({ name, region, defaultStorageClass, versioning, acl }, { tenant, tags }) => ({
      ...newRecord(tenant, "active", { name, tags }),
      region,
      defaultStorageClass,
      versioning: versioning ? "enabled" : "disabled",
      acl,
      objectCount: 0,
      totalSize: 0,
    }),
    done(bucket, tenant) {
      if (settings.of(tenant).bucketPortalCors) addPortalRule(tenant, bucket);
    },
  },
  list: { key: "buckets" },
  update: {
    method: "PUT",
    body: v.object({ ...changeable, tags: optionalTags }),
    // A bucket never returns to disabled.
    apply: (bucket, { versioning, acl }) =>
      assignGiven(bucket, { acl, versioning: versioning === "disabled" ? undefined : versioning }),
  },
  delete: {
    check({ objectCount }) {
      if (objectCount > 0) throw conflict("the bucket is not empty");
    },
  },
  control: {
    seedDefaults: { name: "seeded" },
    hidden: (bucket) => ({ acl: bucket.acl }),
    sharedFields: ["createdAt", "tags"],
    patch: {
      body: v.partial(v.object({ ...changeable, objectCount: count, totalSize: count, quotaBytes: count })),
      apply: (bucket, input) => assignGiven<Bucket>(bucket, input),
    },
  },
});
