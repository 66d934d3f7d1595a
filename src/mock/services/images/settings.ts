import * as v from "valibot";
import { choice, count, duration, serviceSettings, setting, toggle } from "../../platform/settings";

export const settings = serviceSettings({
  imageUploads: toggle(true, "With false, a create gives no form, and asking for one or importing answers 503."),
  imageFormInCreate: toggle(true, "With false, the upload form has to be asked for after the create."),
  imageFormsPerHour: setting(count, 6, "Upload forms that a tenant gets in an hour."),
  imageFormLifetime: duration(3_600_000, "How long an image's upload form lasts."),
  imageMaxBytes: setting(count, 50 * 2 ** 30, "The largest file that a form takes. 0 means no limit."),
  imageEtag: choice(["md5", "wrong", "opaque"], "The ETag of an upload. With opaque, the mock spends no time hashing."),
  imageConcurrentImports: setting(count, 1, "Imports that may run at once."),
  imageImportFailure: setting(
    v.nullable(v.string()),
    null,
    'Each import fails with this importFailureReason. With "" it gives only importFailedStores.',
  ),
  imageVirtualSize: setting(
    v.nullable(count),
    null,
    "Bytes in an imported disk, if not the file's. It raises minDisk.",
  ),
});
