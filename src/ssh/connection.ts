import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client, ClientChannel } from "ssh2";
import { abandonOnAbort } from "../runtime/abort";
import { messageOf } from "../runtime/errors";
import type { Address } from "./settings";

/** sshd allows 10 by default, but frees each one some time after it closes. */
export const MAX_SESSIONS = 5;
/** An idle connection that stays silent this long is dead, as it is after a reboot. */
const ANSWER_MS = 8_000;
const REFUSALS = 40;

/** One login on a machine, which many sessions share. */
export class Connection {
  alive = true;
  /** The login's home directory, once someone has asked for it. */
  home?: string;
  #sessions = 0;
  #waiting = new Set<() => void>();

  constructor(
    private readonly client: Client,
    private readonly socket: Duplex,
    readonly fingerprint: string,
  ) {
    for (const event of ["end", "close"]) socket.once(event, () => this.#drop());
    client.on("error", () => this.#drop());
  }

  /** Starts a command when a session is free. Resolves to nothing if the connection turns out to be dead. */
  async start(command: string, signal: AbortSignal): Promise<ClientChannel | undefined> {
    for (let refusals = 0; this.alive; ) {
      signal.throwIfAborted();
      if (this.#sessions >= MAX_SESSIONS) {
        await abandonOnAbort(signal, new Promise<void>((wake) => this.#waiting.add(wake)));
        continue;
      }
      const opening = this.#open(command);
      try {
        return await abandonOnAbort(signal, opening);
      } catch (error) {
        opening.then(
          (channel) => channel.resume().close(),
          () => {},
        );
        if (signal.aborted) throw error;
        if (!this.alive) break;
        // A server with a lower limit than ours has room again when another session ends.
        if (this.#sessions === 0 && ++refusals >= REFUSALS) {
          throw new Error(`The SSH server accepts the login but runs no commands: ${messageOf(error)}`);
        }
        await sleep(50);
      }
    }
    return undefined;
  }

  /** A byte stream from this machine to another. */
  forward({ host, port }: Address): Promise<Duplex> {
    return new Promise((resolve, reject) => {
      this.client.forwardOut("127.0.0.1", 0, host, port, (error, stream) => (error ? reject(error) : resolve(stream)));
    });
  }

  #open(command: string): Promise<ClientChannel> {
    const silence = this.#sessions++ === 0 ? setTimeout(() => this.#drop(), ANSWER_MS) : undefined;
    const release = () => {
      this.#sessions--;
      this.#wake();
    };
    return new Promise<ClientChannel>((resolve, reject) => {
      this.client.exec(command, (error, channel) => (error ? reject(error) : resolve(channel.once("close", release))));
    })
      .catch((error) => {
        release();
        throw error;
      })
      .finally(() => clearTimeout(silence));
  }

  #drop(): void {
    if (!this.alive) return;
    this.alive = false;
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
