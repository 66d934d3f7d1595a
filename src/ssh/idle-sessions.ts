import type { ClientChannel } from "ssh2";

/** Long enough to bridge the steps of a run. A shell that is older is more likely to be on a dead connection. */
const KEPT_MS = 3_000;

/** The sessions of a connection that have no work, and are kept open for more of the same kind. */
export class IdleSessions {
  #kept: { kind: string; channel: ClientChannel; forget(): void }[] = [];
  #closing = 0;

  /** A session counts until the server has confirmed its end. */
  get count(): number {
    return this.#kept.length + this.#closing;
  }

  keep(kind: string, channel: ClientChannel): void {
    const timer = setTimeout(() => this.#close(channel), KEPT_MS).unref();
    const forget = () => {
      clearTimeout(timer);
      channel.off("close", forget);
      this.#kept = this.#kept.filter((session) => session.channel !== channel);
    };
    this.#kept.push({ kind, channel: channel.resume().once("close", forget), forget });
  }

  take(kind: string): ClientChannel | undefined {
    const session = this.#kept.findLast((one) => one.kind === kind);
    session?.forget();
    return session?.channel;
  }

  closeOldest(): void {
    if (this.#kept[0]) this.#close(this.#kept[0].channel);
  }

  #close(channel: ClientChannel): void {
    this.#kept.find((session) => session.channel === channel)?.forget();
    this.#closing++;
    channel.once("close", () => this.#closing--).eof();
    channel.close();
  }
}
