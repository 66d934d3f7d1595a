import { setMaxListeners } from "node:events";
// The package's index would also load its whole client.
import { Server } from "@grpc/grpc-js/build/src/server";
import { ServerCredentials } from "@grpc/grpc-js/build/src/server-credentials";
import type { AnyProvider } from "../framework/provider";
import { controllerMethods, providerMethods } from "./generated/methods";
import { addService } from "./grpc";
import { providerHandlers } from "./handlers";
import { liveAsLongAsTerraform, shutDown, surviveUncaughtErrors } from "./lifetime";
import { listen } from "./listen";
import { openSession, type Session } from "./session";

const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** Serves the Terraform that launched this process. */
export async function serveTerraform<P>(provider: AnyProvider<P>): Promise<void> {
  if (!process.env.PLUGIN_PROTOCOL_VERSIONS?.split(",").includes("6")) {
    throw new Error("This provider speaks plugin protocol 6, which needs Terraform 1.0 or later.");
  }
  const session = openSession(provider);
  liveAsLongAsTerraform(session);
  const server = createServer(session);
  addService(server, controllerMethods, { Shutdown: () => shutDown(session, 0) });
  const { network, address, certificate } = await listen(acceptInto(server), process.env.PLUGIN_CLIENT_CERT);
  process.stdout.write(`1|6|${network}|${address}|grpc|${certificate?.toString("base64").replace(/=+$/, "") ?? ""}\n`);
}

/** Serves any Terraform that is pointed here, until Ctrl-C. */
export async function serveDebugger<P>(provider: AnyProvider<P>): Promise<void> {
  const session = openSession(provider);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => shutDown(session, 0));
  const { network, address } = await listen(acceptInto(createServer(session)));
  const Addr = { Network: network, String: address };
  const attachment = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr };
  const hosts = ["registry.terraform.io", "registry.opentofu.org"];
  const providers = JSON.stringify(Object.fromEntries(hosts.map((host) => [`${host}/${provider.source}`, attachment])));
  console.log("The provider is running. To attach Terraform to it, set this variable:\n");
  console.log(`\tTF_REATTACH_PROVIDERS='${providers.replaceAll("'", "\\u0027")}'\n`);
}

/** TLS, where there is any, has ended by the time a connection gets here. */
const acceptInto = (server: Server) =>
  server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection;

function createServer<P>(session: Session<P>): Server {
  surviveUncaughtErrors(session);
  // Many calls may wait on one signal or one connection.
  setMaxListeners(0);
  const server = new Server({
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
    "grpc.enable_channelz": 0,
  });
  const schemas = async () => (await import("./schema-answers")).schemaAnswers(session.provider);
  addService(server, providerMethods, providerHandlers(session), {
    GetProviderSchema: async () => (await schemas()).provider,
    GetResourceIdentitySchemas: async () => (await schemas()).identities,
  });
  return server;
}
