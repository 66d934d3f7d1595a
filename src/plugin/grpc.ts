import type { handleServerStreamingCall, handleUnaryCall, Server } from "@grpc/grpc-js";
import { messageOf } from "../runtime/errors";
import type { Handlers, Method, Stream } from "./method";

type AnyHandler = (request: unknown, stream?: Stream<unknown>) => Promise<unknown>;

/** Serves each method of a table with the handler of its name. One in `encodedAnswers` is answered with those bytes. */
export function addService<Methods extends Record<string, Method<unknown, unknown>>>(
  server: Server,
  methods: Methods,
  handlers: Handlers<Methods>,
  encodedAnswers: { readonly [Name in keyof Methods]?: () => Promise<Uint8Array> } = {},
): void {
  for (const [name, { path, streams, request, response }] of Object.entries(methods)) {
    const encoded = encodedAnswers[name];
    // Safe because `Handlers` gives each handler the messages of its own method.
    const handle = (encoded ?? handlers[name]) as AnyHandler;
    const serialize = (message: unknown) => {
      const bytes = message instanceof Uint8Array ? message : response.encode(message).finish();
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    };
    const deserialize = (bytes: Buffer) => request.decode(bytes);
    if (streams) server.register(path, streaming(handle), serialize, deserialize, "serverStream");
    else server.register(path, unary(handle), serialize, deserialize, "unary");
  }
}

const unary =
  (handle: AnyHandler): handleUnaryCall<unknown, unknown> =>
  ({ request }, reply) =>
    handle(request).then(
      (response) => reply(null, response),
      (error) => reply(new Error(messageOf(error))),
    );

const streaming =
  (handle: AnyHandler): handleServerStreamingCall<unknown, unknown> =>
  (call) => {
    const cancel = new AbortController();
    call.once("cancelled", () => cancel.abort());
    handle(call.request, { send: (event) => call.write(event), cancelled: cancel.signal }).then(
      () => call.end(),
      (error) => call.emit("error", new Error(messageOf(error))),
    );
  };
