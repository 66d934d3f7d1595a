import * as v from "valibot";
import { duration, serviceSettings, setting } from "../../platform/settings";

export const settings = serviceSettings({
  webExposeLag: duration(0, "How long after its create a public web server gets its address, and says public."),
  webConfigError: setting(v.nullable(v.string()), null, "Each change of a web server's config fails with this text."),
  webDeployError: setting(v.nullable(v.string()), null, "Each deploy fails with this text."),
  webUploadLifetime: duration(900_000, "How long a deploy's upload form lasts."),
});
