import type { ApiService } from "../../engine";

export const buckets: ApiService = {
  resources: {
    frostmoln_bucket: async () => (await import("./bucket")).bucket,
    frostmoln_bucket_cors_configuration: async () => (await import("./cors")).cors,
    frostmoln_bucket_lifecycle_configuration: async () => (await import("./lifecycle")).lifecycle,
    frostmoln_s3_credential: async () => (await import("./credential")).credential,
  },
  dataSources: {
    frostmoln_bucket: async () => (await import("./bucket")).bucketLookup,
  },
  ephemeralResources: {
    frostmoln_s3_credential: async () => (await import("./temporary-credential")).temporaryS3Credential,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
