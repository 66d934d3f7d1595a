import type { Host } from "../host";
import type { Access, Entry } from "./entry";
import { inspectThroughSftp } from "./inspect-sftp";
import { inspectThroughShell } from "./inspect-shell";
import type { RecordQuery } from "./records";
import { type RemoteState, remoteStateOf } from "./remote-state";
import { shellOrSftp } from "./sftp";

export interface Inspection extends Access {
  /** Whether to find what is needed to write over a file. */
  detailed?: boolean;
  /** The records to read in the same round trip. */
  records?: RecordQuery;
}

const TRIES = 3;

/** Looks at all the entries, in one round trip where there is a shell. Directories must come before their contents. */
export async function inspect(
  host: Host,
  entries: readonly Entry[],
  options: Inspection,
  hashed: (entry: Entry) => boolean,
): Promise<RemoteState> {
  for (let tries = 0; tries < TRIES; tries++) {
    const findings = await shellOrSftp(
      host,
      options,
      () => inspectThroughShell(host, entries, options, hashed),
      (sftp) => inspectThroughSftp(sftp, entries, options, hashed),
    );
    if (findings) return remoteStateOf(entries, findings);
  }
  throw new Error(`${host.address} did not report on every file. Does something else keep changing them?`);
}
