import * as v from "valibot";
import { count, serviceSettings, setting, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  guestFailsToBoot: toggle(false, "A resize completes, but leaves the instance SHUTOFF."),
  uniqueNames: toggle(false, "A second instance of one name in a VPC fails with AlreadyExists."),
  userDataLimit: setting(v.nullable(count), 65_535, "Bytes of user data after base64, or null for no limit."),
});
