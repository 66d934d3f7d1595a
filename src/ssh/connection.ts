import type { EventEmitter } from "node:events";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ClientChannel, ExecOptions, SFTPWrapper } from "ssh2";
import type { Address } from "../net/address";
import { abandonOnAbort } from "../runtime/abort";
import { messageOf } from "../runtime/errors";
import { type KeepAlive, keepAlive } from "./connect/keep-alive";
import { IdleSessions } from "./idle-sessions";
import type { HostKey } from "./settings";

/** sshd allows 10 by default, but frees each one some time after it closes. */
export const MAX_SESSIONS = 5;
/** An idle connection that stays silent this long is dead, as it is after a reboot. */
const ANSWER_MS = 8_000;
/** How long a machine that has answered may take to log us in, as with slow PAM. It is sshd's own default limit. */
export const SLOW_LOGIN_MS = 120_000;
const REFUSALS = 40;

type Request<T> = (opened: (error: Error | undefined, session: T) => void) => void;

/** One login on a machine, which many sessions share. */
export class Connection {
  alive = true;
  /** The login's home directory, once someone has asked for it. */
  home?: string;
  /** The connection to the bastion that carries this one. */
  via?: Connection;
  #sessions = 0;
  readonly #idle = new IdleSessions();
  /** How many callers have found no room for a session, and are still trying. */
  #crowdedOut = 0;
  readonly #keepAlive: KeepAlive;
  #settlingUntil = Date.now() + SLOW_LOGIN_MS;
  #waiting = new Set<() => void>();

  constructor(
    private readonly client: Client,
    private readonly socket: Duplex,
    readonly hostKey: HostKey,
  ) {
    for (const event of ["end", "close"]) socket.once(event, () => this.#drop());
    client.on("error", () => this.#drop());
    const isHeldUp = () => this.via?.hasBacklog === true;
    this.#keepAlive = keepAlive(client, socket, isHeldUp, () => this.#drop());
    this.ping().then(() => {
      this.#settlingUntil = 0;
    });
  }

  /** Resolves to true when the server answers, or to false when the connection ends. */
  async ping(): Promise<boolean> {
    if (this.alive) await this.#keepAlive.ping().catch(() => this.#drop());
    return this.alive;
  }

  /** Whether a request may queue behind an upload, on this connection or on one that carries it. */
  get hasBacklog(): boolean {
    return this.#keepAlive.hasBacklog() || this.via?.hasBacklog === true;
  }

  /** Whether the server is still setting up the login that it accepted. Until it has, it answers nothing. */
  get settling(): boolean {
    return this.alive && Date.now() < this.#settlingUntil;
  }

  /** Starts a command when a session is free. Resolves to nothing if the connection turns out to be dead. */
  start(command: string, signal: AbortSignal, options: ExecOptions = {}): Promise<ClientChannel | undefined> {
    return this.#whenFree<ClientChannel>(
      (opened) => this.client.exec(command, options, opened),
      (channel) => channel.resume().close(),
      signal,
    );
  }

  /** Like `start`, for an SFTP session. */
  sftp(signal: AbortSignal): Promise<SFTPWrapper | undefined> {
    return this.#whenFree<SFTPWrapper>(
      (opened) => this.client.sftp(opened),
      (sftp) => sftp.end(),
      signal,
    );
  }

  /** Keeps a session that has no work for `takeIdle`, unless its room is needed. */
  keepIdle(kind: string, channel: ClientChannel): void {
    this.#idle.keep(kind, channel);
    if (this.#crowdedOut > 0) this.#idle.closeOldest();
  }

  /** With `dropIfSilent`, the connection counts as dead unless `answered` is called soon, as for a new session. */
  takeIdle(kind: string, dropIfSilent: boolean): { channel: ClientChannel; answered(): void } | undefined {
    const wasIdle = this.#isIdle();
    const channel = this.alive ? this.#idle.take(kind) : undefined;
    return channel && { channel, answered: this.#dropIfSilent(() => dropIfSilent && wasIdle) };
  }

  #isIdle = () => this.#sessions === this.#idle.count;

  async #makeRoom(wait: Promise<unknown>): Promise<void> {
    const stopWatching = this.#dropIfSilent(this.#isIdle);
    this.#idle.closeOldest();
    this.#crowdedOut++;
    await wait.finally(() => {
      this.#crowdedOut--;
      stopWatching();
    });
  }

  async #whenFree<T extends EventEmitter>(request: Request<T>, discard: (session: T) => void, signal: AbortSignal) {
    for (let refusals = 0; this.alive; ) {
      signal.throwIfAborted();
      if (this.#sessions >= MAX_SESSIONS) {
        await this.#makeRoom(abandonOnAbort(signal, new Promise<void>((wake) => this.#waiting.add(wake))));
        continue;
      }
      const opening = this.#open(request);
      try {
        return await abandonOnAbort(signal, opening);
      } catch (error) {
        opening.then(discard, () => {});
        if (signal.aborted) throw error;
        if (!this.alive) break;
        if (/subsystem|SFTP session|Packet length/.test(messageOf(error))) throw error;
        // A server with a lower limit than ours has room again when another session ends.
        if (this.#sessions === 0 && ++refusals >= REFUSALS) {
          throw new Error(`The SSH server accepts the login but runs no commands: ${messageOf(error)}`);
        }
        await this.#makeRoom(sleep(50));
      }
    }
    return undefined;
  }

  /** A byte stream from this machine to another. */
  forward({ host, port }: Address): Promise<ClientChannel> {
    const stopWatching = this.#dropIfSilent(this.#isIdle);
    return new Promise<ClientChannel>((resolve, reject) => {
      this.client.forwardOut("127.0.0.1", 0, host, port, (error, stream) => (error ? reject(error) : resolve(stream)));
    }).finally(stopWatching);
  }

  /** Watches until the returned function is called. A live server is never silent for long: it answers keep-alives. */
  #dropIfSilent(isIdle: () => boolean): () => void {
    let received = this.#keepAlive.received();
    const timer = setInterval(() => {
      const isSilent = received === this.#keepAlive.received();
      if (isSilent && !this.settling && !this.hasBacklog && isIdle()) this.#drop();
      received = this.#keepAlive.received();
    }, ANSWER_MS);
    return () => clearInterval(timer);
  }

  #open<T extends EventEmitter>(request: Request<T>): Promise<T> {
    const wasIdle = this.#isIdle();
    this.#sessions++;
    const stopWatching = this.#dropIfSilent(() => wasIdle);
    const release = () => {
      this.#sessions--;
      this.#wake();
    };
    return new Promise<T>((resolve, reject) => {
      request((error, channel) => (error ? reject(error) : resolve(channel.once("close", release))));
    })
      .catch((error) => {
        release();
        throw error;
      })
      .finally(stopWatching);
  }

  #drop(): void {
    if (!this.alive) return;
    this.alive = false;
    this.#keepAlive.stop();
    this.socket.destroy();
    // A stream through a bastion reports its end only when the bastion confirms it, and ssh2 waits for that report.
    this.socket.emit("close");
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }
}
