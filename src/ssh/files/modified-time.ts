import { capture } from "../commands/execute";
import { quote } from "../commands/quoting";
import type { Host } from "../host";
import { ifRefused, shellOrSftp } from "./sftp";

/** When a file was last written, as text that is only good for comparing. Undefined if the host does not say. */
export async function modifiedTime(host: Host, path: string, sudo: boolean): Promise<string | undefined> {
  // The first form is that of GNU and BusyBox, and the second that of the BSDs.
  const lines = [
    `export LC_ALL=C TZ=UTC0; file=${quote(path)}`,
    'if stat -c %y / >/dev/null 2>&1; then stat -L -c %y "$file"; else stat -L -f %Fm "$file"; fi 2>/dev/null || :',
  ];
  const time = await shellOrSftp(
    host,
    { sudo },
    () => capture(host, lines, sudo, "reads"),
    async (sftp) => String((await sftp.stat(path).catch(ifRefused))?.mtime ?? ""),
  );
  return time.trim() || undefined;
}
