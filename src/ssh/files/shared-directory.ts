import { execute } from "../commands/execute";
import { quote } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { childPath, type Entry } from "./entry";
import { erase } from "./erase";
import { inspect } from "./inspect";
import { shellOrSftp } from "./sftp";
import { newStageName } from "./upload-plan";

export interface Login {
  host: Host;
  sudo: boolean;
}

/**
 * Those of the other logins to which a path is the same directory as it is to this one. Keys and addresses cannot
 * tell: clones share a key, and one machine may have several of both. So a mark is made here, and looked for there.
 */
export async function sharing<T extends Login>({ host, sudo }: Login, directory: string, others: T[]): Promise<T[]> {
  const mark: Entry = { path: childPath(directory, newStageName()), kind: "parent", mode: 0 };
  const likely = (other: T) => other.host.fingerprint === host.fingerprint;
  try {
    await shellOrSftp(
      host,
      { sudo },
      () => execute(host, { lines: [`mkdir ${quote(mark.path)}`], sudo }),
      (sftp) => sftp.mkdir(mark.path, 0o700),
    );
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    return others.filter(likely);
  }
  const sees = await Promise.all(
    others.map((other) =>
      inspect(other.host, [mark], { sudo: other.sudo }, () => false).then(
        (found) => found(mark).kind !== "missing",
        () => likely(other),
      ),
    ),
  );
  await erase(host, { sudo }, { directories: [{ ...mark, created: true }] });
  return others.filter((_, index) => sees[index]);
}
