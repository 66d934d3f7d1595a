import { formatAddress } from "../net/address";
import type { HostKey, SshTarget } from "./settings";

/**
 * Why there is no session on a machine:
 * - unreachable: the machine itself did not answer, or refused the connection;
 * - route: something on the way failed, such as a name lookup, a proxy or a bastion;
 * - dropped: the link opened and then broke, as it does when sshd has too many new connections;
 * - refused: the login was not accepted;
 * - host-key: the machine is not the one we know.
 */
export type ConnectFailure = "unreachable" | "route" | "dropped" | "refused" | "host-key";

export class ConnectError extends Error {
  constructor(
    readonly failure: ConnectFailure,
    readonly reason: string,
    advice?: string,
  ) {
    super(advice ? `${reason}\n\n${advice}` : reason);
  }
}

/** For a `catch` around a connection to a bastion, whose silence says nothing about the machine behind it. */
export function onTheWay(error: unknown): never {
  const isSilent = error instanceof ConnectError && error.failure === "unreachable";
  throw isSilent ? new ConnectError("route", error.reason) : error;
}

/** The server accepted one proof and wants another that we do not have, so trying again cannot help. */
export class IncompleteLoginError extends ConnectError {
  constructor(reason: string) {
    super("refused", reason);
  }
}

/** The machine is there, so a destroy must not go on without it. */
export class SlowLoginError extends ConnectError {
  constructor(target: SshTarget) {
    super("refused", `${formatAddress(target)} answered, but did not finish logging us in.`);
  }
}

export class HostKeyError extends ConnectError {
  /** Whether known hosts alone stand against the key, and no pinned or recorded one does. */
  readonly isRefusedByKnownHosts: boolean;

  constructor(
    readonly target: SshTarget,
    readonly offered: readonly HostKey[],
  ) {
    const { fingerprint, known } = target;
    const shown = offered.map((key) => key.fingerprint);
    const byKnownHosts = !fingerprint || shown.includes(fingerprint);
    const listed = shown.some((key) => known?.revoked.includes(key)) ? "which is revoked" : "not the one";
    const objection = byKnownHosts ? `${listed} in ${known?.file}` : `not the expected ${fingerprint}`;
    super(
      "host-key",
      `The host key of ${formatAddress(target)} is ${shown.join(" or ")}, ${objection}. No credentials were sent.`,
    );
    this.isRefusedByKnownHosts = byKnownHosts;
  }
}

/** A program on the machine ended with a status other than 0. */
export class ExitError extends Error {
  constructor(
    readonly status: number,
    readonly stderr: string,
    /** What the program left in `$note`. */
    readonly note = "",
  ) {
    super(stderr || `A command ended with status ${status}.`);
  }
}

/** A program began, and then its connection broke or its shell was killed. */
export class CutShortError extends Error {}

/** A step of ours failed, so the user's commands never began. */
export class SetupError extends Error {}

/** A session ended before a shell answered. What the host said is the likely cause, so it goes first. */
export class NoShellError extends Error {
  constructor(address: string, how: string, said: string) {
    const words = said.trim() && `${address} said: ${said.trim()}\n\n`;
    super(`${words}The session on ${address} ${how} before a command could run. The login needs a POSIX shell.`);
  }
}
