import type { Host } from "../host";
import type { Access, Entry } from "./entry";
import { lookThroughSftp } from "./inspect-sftp";
import { lookThroughShell } from "./inspect-shell";
import { type Found, type Survey, surveyOf } from "./remote-state";
import { shellOrSftp } from "./sftp";

export interface Inspection extends Access {
  /** Whether to find what is needed to write over a file. */
  detailed?: boolean;
}

/** Looks at all the entries, in one round trip where there is a shell. Directories must come before their contents. */
export async function inspect(
  host: Host,
  entries: readonly Entry[],
  options: Inspection,
  hashed: (entry: Entry) => boolean,
): Promise<Survey> {
  const found = new Map<string, Found>();
  const worker = await shellOrSftp(
    host,
    options,
    () => lookThroughShell(host, entries, options, hashed, found),
    (sftp) => lookThroughSftp(sftp, entries, options, hashed, found),
  );
  return surveyOf(entries, found, worker);
}
