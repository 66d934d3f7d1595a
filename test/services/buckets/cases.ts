const configuration = (kind, name, rules, changed, drifted) => ({
  kind,
  key: (state) => state.bucket,
  onlyOne: true,
  async setUp(mock) {
    await mock.seed("buckets", { name });
    await mock.seed("buckets", { name: `${name}-other` });
    return {
      values: { bucket: name, rules: [rules] },
      updates: { rules: [{ ...rules, ...changed }] },
      replacements: { bucket: `${name}-other` },
      drift: { rules: [drifted] },
    };
  },
});

export default {
  bucket: {
    kind: "buckets",
    setUp: async () => ({
      values: { name: "its-bucket", storage_class: "STANDARD_IA", versioning: "enabled", acl: "private" },
      updates: { versioning: "suspended", acl: "public-read" },
      replacements: { storage_class: "GLACIER" },
    }),
  },
  bucket_cors_configuration: configuration(
    "bucketCorsConfigurations",
    "with-cors",
    { allowed_origins: ["https://app.example"], allowed_methods: ["GET"] },
    { max_age_seconds: 600 },
    { allowedOrigins: ["*"], allowedMethods: ["GET"] },
  ),
  bucket_lifecycle_configuration: configuration(
    "bucketLifecycleConfigurations",
    "with-lifecycle",
    { id: "logs", enabled: true, prefix: "logs/", expiration_days: 30 },
    { expiration_days: 60 },
    { id: "logs", enabled: false, expirationDays: 30 },
  ),
  s3_credential: {
    kind: "s3Credentials",
    neverAdopted: true,
    setUp: async () => ({
      values: { name: "it", description: "first", allowed_buckets: ["a", "b"], allowed_actions: ["s3:GetObject"] },
      local: { ip_whitelist: [] },
      replacements: { allowed_actions: ["s3:PutObject"] },
    }),
  },
};
