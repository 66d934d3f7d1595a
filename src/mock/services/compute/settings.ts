import * as v from "valibot";
import { choice, count, serviceSettings, setting, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  guestFailsToBoot: toggle(false, "A resize completes, but leaves the instance SHUTOFF."),
  uniqueNames: toggle(
    true,
    "An instance whose DNS label another in its VPC has fails with AlreadyExists. Seeds are exempt.",
  ),
  imageNames: choice(["slug", "title"], 'Whether a public image is named like "ubuntu-24.04" or like "Ubuntu 24.04".'),
  userDataLimit: setting(v.nullable(count), 65_535, "Bytes of user data after base64, or null for no limit."),
});
