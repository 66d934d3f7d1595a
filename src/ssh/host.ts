import type { ClientChannel, ExecOptions, SFTPWrapper } from "ssh2";
import { formatAddress } from "../net/address";
import { pinnedTo } from "./connect/pool";
import { type ConnectOptions, reach } from "./connect/retry";
import type { Connection } from "./connection";
import { ConnectError } from "./errors";
import type { SshTarget } from "./settings";

export type { ConnectOptions };

/** A machine that we have logged in to. It reconnects as needed, and only ever to the same host keys. */
export interface Host {
  readonly address: string;
  readonly fingerprint: string;
  /** The way to the machine, with each hop bound to the key that it showed. */
  readonly target: SshTarget;
  readonly sudoPassword: string | undefined;
  readonly connection: Connection;
  readonly options: ConnectOptions;
  start(command: string, options?: ExecOptions): Promise<ClientChannel>;
  sftp(): Promise<SFTPWrapper>;
}

export async function connect(target: SshTarget, options: ConnectOptions): Promise<Host> {
  let connection = await reach(target, options);
  const pinned = pinnedTo(connection, target);
  async function reconnecting<T>(open: () => Promise<T | undefined>): Promise<T> {
    for (let reconnects = 0; ; reconnects++) {
      const session = await open();
      if (session) return session;
      if (reconnects === (options.waitForBoot ? 3 : 1)) {
        throw new ConnectError("dropped", `${formatAddress(target)} accepts the login, and then stops answering.`);
      }
      connection = await reach(pinned, options);
    }
  }
  return {
    address: formatAddress(target),
    fingerprint: connection.hostKey.fingerprint,
    target: pinned,
    sudoPassword: target.sudoPassword,
    options,
    get connection() {
      return connection;
    },
    start: (command, exec) => reconnecting(() => connection.start(command, options.signal, exec)),
    sftp: () => reconnecting(() => connection.sftp(options.signal)),
  };
}
