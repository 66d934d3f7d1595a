import type { handleServerStreamingCall, handleUnaryCall, Server } from "@grpc/grpc-js";
import { messageOf } from "../framework/diagnostics";

interface Decoder<T> {
  decode(bytes: Uint8Array): T;
}
interface Encoder<T> {
  encode(message: T): { finish(): Uint8Array };
}

function serializer<T>(encoder: Encoder<T>) {
  return (message: T) => {
    const bytes = encoder.encode(message).finish();
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  };
}

/** For a method whose answer is bytes already. */
export const preEncoded = <Request>({ Request }: { Request: Decoder<Request> }) => ({
  Request,
  Response: { encode: (bytes: Uint8Array) => ({ finish: () => bytes }) },
});

export function addMethod<Request, Response>(
  server: Server,
  path: string,
  messages: { Request: Decoder<Request>; Response: Encoder<Response> },
  handle: (request: Request) => Promise<NoInfer<Response>>,
): void {
  const handler: handleUnaryCall<Request, Response> = ({ request }, reply) =>
    handle(request).then(
      (response) => reply(null, response),
      (error) => reply(new Error(messageOf(error))),
    );
  server.register(path, handler, serializer(messages.Response), (bytes) => messages.Request.decode(bytes), "unary");
}

export interface Stream<Event> {
  send(event: Event): void;
  /** Aborted when Terraform wants no more events. */
  readonly cancelled: AbortSignal;
}

export function addStreamingMethod<Request, Event>(
  server: Server,
  path: string,
  messages: { Request: Decoder<Request>; Event: Encoder<Event> },
  handle: (request: Request, stream: Stream<NoInfer<Event>>) => Promise<void>,
): void {
  const handler: handleServerStreamingCall<Request, Event> = (call) => {
    const cancel = new AbortController();
    call.once("cancelled", () => cancel.abort());
    handle(call.request, { send: (event) => call.write(event), cancelled: cancel.signal }).then(
      () => call.end(),
      (error) => call.emit("error", new Error(messageOf(error))),
    );
  };
  server.register(path, handler, serializer(messages.Event), (bytes) => messages.Request.decode(bytes), "serverStream");
}
