import type { Host } from "../host";
import { shellOrSftp } from "./sftp";
import type { Upload } from "./upload-plan";
import { uploadThroughSftp } from "./upload-sftp";
import { uploadThroughShell } from "./upload-shell";

export const upload = (host: Host, job: Upload): Promise<void> =>
  shellOrSftp(
    host,
    job.options,
    () => uploadThroughShell(host, job),
    (sftp) => uploadThroughSftp(sftp, job),
  );
