import { choice, serviceSettings, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  bucketAclUnreadable: toggle(false, "Replies about a bucket have no acl."),
  storageAccountUnresolved: choice(
    ["never", "configurations", "buckets"],
    "Answers 404 on the CORS and lifecycle routes, or on a bucket's own routes as well, though the bucket exists.",
  ),
  bucketPortalCors: toggle(true, "With false, a new bucket gets no CORS rule for the portal."),
  lifecycleRulesSorted: toggle(false, "Lifecycle rules come back in the order of their IDs."),
  s3IpWhitelistAllowed: toggle(false, "An S3 credential takes an ipWhitelist, as it did for v0.36.2."),
  s3OmitsAccessKeyId: toggle(false, "The reply to an S3 credential's create has no accessKeyId."),
});
