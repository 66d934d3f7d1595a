import type { providerMethods } from "./generated/methods";

/** One row of the method table that the build writes from proto/. */
export interface Method<Request, Response> {
  readonly path: string;
  readonly streams: boolean;
  readonly request: { decode(bytes: Uint8Array): Request };
  readonly response: { encode(message: Response): { finish(): Uint8Array } };
}

export interface Stream<Event> {
  send(event: Event): void;
  /** Aborted when Terraform wants no more events. */
  readonly cancelled: AbortSignal;
}

type Handler<M> =
  M extends Method<infer Request, infer Response>
    ? M["streams"] extends true
      ? (request: Request, stream: Stream<Response>) => Promise<void>
      : (request: Request) => Promise<Response>
    : never;

/** A method without a handler does not type-check. */
export type Handlers<Methods> = { readonly [Name in keyof Methods]: Handler<Methods[Name]> };

export type ProviderHandlers = Handlers<typeof providerMethods>;
