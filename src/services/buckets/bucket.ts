import {
  checkId,
  computed,
  createdAt,
  idType,
  KEEP,
  keyed,
  lookupOf,
  nullable,
  nullableNonZero,
  nullableString,
  number,
  offeredRegions,
  oneOf,
  optionalComputed,
  required,
  string,
  updatedAt,
} from "../../engine";

/** Only what cannot go into a path. The platform's own rules are not known for certain. */
export const checkBucketName = (name: string): string | undefined =>
  checkId(name) && `${JSON.stringify(name)} is not a bucket's name. Give the name alone, as in "my-bucket".`;

const S3_NAME = /^(?!.*\.\.)(?![\d.]+\.\d+$)[a-z\d][a-z\d.-]{1,61}[a-z\d]$/;
const S3_RULES = "S3 takes 3 to 63 lower-case letters, digits, dots and hyphens, with a letter or digit at both ends.";

const contents = (count: number | null) => `the ${count ?? 0} ${count === 1 ? "object" : "objects"} in it`;
const EMPTY_IT = "The provider deletes no objects: empty the bucket first, old versions included.";

export const bucket = keyed({
  noun: "bucket",
  doc: "A bucket in the platform's S3 storage.",
  notes: `${EMPTY_IT}

Once \`versioning\` has been set, it can be suspended but never disabled. Removing \`acl\` leaves the bucket's access unchanged, so set it to \`private\` to close a public bucket.`,
  key: ["name"],
  path: "/buckets/{name}",
  list: { use: "search" },
  createPath: "/buckets",
  tags: { reserved: /^(tenant-id|created-at|acl|storage-class|quota-bytes|cors-config)$/ },
  protection: "data",
  loses: ({ object_count }) => `${contents(object_count)}, which are not copied, and its CORS and lifecycle rules`,
  attributes: {
    name: required(string, "Name of the bucket.", {
      replace: "a bucket cannot be renamed",
      check: checkBucketName,
    }),
    region: optionalComputed(
      nullableString,
      "Region that the bucket is in. The data source `frostmoln_regions` lists the regions. If not set, the platform chooses.",
      {
        replace: "a bucket cannot move",
        references: offeredRegions,
      },
    ),
    storage_class: optionalComputed(
      string,
      "Storage class of new objects: `STANDARD` (the default), `STANDARD_IA`, `REDUCED_REDUNDANCY` or `GLACIER`.",
      {
        field: "defaultStorageClass",
        replace: "the platform cannot change a bucket's class",
        check: oneOf(["STANDARD", "STANDARD_IA", "REDUCED_REDUNDANCY", "GLACIER"]),
      },
    ),
    versioning: optionalComputed(
      string,
      "Whether old versions of objects are kept. Set `enabled` or `suspended`; a new bucket has `disabled`.",
      {
        check: (value) =>
          value === "disabled"
            ? 'A bucket cannot return to "disabled". Leave versioning out for a new one, or write "suspended".'
            : oneOf(["enabled", "suspended"], { true: "enabled", false: "suspended" })(value),
      },
    ),
    acl: optionalComputed(
      nullableString,
      "`private`, or `public-read` to let anyone download its objects. A new bucket is private by default.",
      {
        absent: KEEP,
        check: oneOf(["private", "public-read"], { public: "public-read" }),
      },
    ),
    object_count: computed(number, "Number of objects."),
    size_bytes: computed(number, "Total size of the objects, in bytes.", { field: "totalSize" }),
    created_at: createdAt,
  },
  plan({ prior, config, action, warn }) {
    if (!prior && typeof config.name === "string" && !S3_NAME.test(config.name)) {
      warn("The platform will probably refuse this name", S3_RULES, "name");
    }
    if (prior?.acl === "public-read" && config.acl === null && action() !== "replace") {
      warn(
        `The bucket "${prior.name}" stays public`,
        'Anyone can download its objects. Set acl = "private" to end that, or "public-read" to keep it.',
      );
    }
  },
  verify: async ({ name }) => ({ name: name && !S3_NAME.test(name) && S3_RULES }),
  planDestroy({ name, object_count }, { warn }) {
    if (!object_count) return;
    warn(
      `The bucket "${name}" is not empty`,
      `The platform will probably refuse to delete it with ${contents(object_count)}. ${EMPTY_IT}`,
    );
  },
  advice: (verb, { name }) => ({
    "HTTP 409":
      verb === "create"
        ? `The name is taken. If the bucket is yours, as when a refresh could not see it and dropped it from state, import it by its name, ${name}. Otherwise choose another.`
        : verb === "delete" && EMPTY_IT,
  }),
  observe({ name, shown }, prior, { warn }) {
    if (shown.acl === undefined) {
      warn(
        `The acl of the bucket "${name}" cannot be read just now`,
        "It keeps its stored value, so a change that was made elsewhere does not show.",
      );
    }
    return { region: shown.region ?? prior.region ?? "" };
  },
  // A create takes versioning as a flag, so suspending it takes a second request.
  create: ({ versioning }, { request }) => ({
    body: { ...request.body, versioning: versioning === "enabled" || undefined },
  }),
  matches: (_, { versioning }, isFinished) => ({
    versioning: (versioning === "suspended" && !isFinished) || undefined,
  }),
  async completeCreate({ input: { versioning }, get, write }) {
    if (versioning !== "suspended") return;
    await get();
    await write({ method: "PUT", body: { versioning } });
  },
});

export const bucketLookup = lookupOf(bucket, {
  doc: "An existing bucket, by its name.",
  omit: ["storage_class", "size_bytes"],
  attributes: {
    id: computed(string, "The same as `name`.", { field: "name" }),
    default_storage_class: computed(nullableString, "Storage class of new objects."),
    total_size: computed(number, "Size of all objects, in bytes."),
    quota_bytes: computed(nullableNonZero, "Maximum size of the bucket in bytes, or null for no limit."),
    tenant_id: computed(nullable(idType), "ID of the tenant."),
    updated_at: updatedAt,
  },
});
