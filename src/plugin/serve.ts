import { setMaxListeners } from "node:events";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { messageOf } from "../framework/diagnostics";
import type { AnyProvider } from "../framework/provider";
import { makeCertificate } from "./certificate";
import { plugin } from "./generated/protocol";
import { listen } from "./listen";
import { log } from "./log";
import { addMethod } from "./method";
import { addProviderService } from "./service";
import { openSession } from "./session";

const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const ORPHAN_CHECK_MS = 1000;

/** Serves the Terraform that launched this process. */
export async function serveTerraform<P>(provider: AnyProvider<P>): Promise<void> {
  if (!process.env.PLUGIN_PROTOCOL_VERSIONS?.split(",").includes("6")) {
    throw new Error("This provider speaks plugin protocol 6, which needs Terraform 1.0 or later.");
  }
  // Ctrl-C reaches the whole process group. Terraform follows it with StopProvider, and waits for our partial state.
  process.on("SIGINT", () => {});
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && process.exit(1), ORPHAN_CHECK_MS).unref();

  // Trusting only Terraform's certificate is all that keeps other local processes from the user's credentials.
  const clientCertificate = process.env.PLUGIN_CLIENT_CERT;
  const own = clientCertificate ? makeCertificate() : undefined;
  const credentials =
    clientCertificate && own
      ? ServerCredentials.createSsl(
          Buffer.from(clientCertificate),
          [{ private_key: own.privateKey, cert_chain: own.pem }],
          true,
        )
      : ServerCredentials.createInsecure();

  const server = createServer(provider);
  addMethod(server, "/plugin.GRPCController/Shutdown", { Request: plugin.Empty, Response: plugin.Empty }, () =>
    process.exit(0),
  );
  const { network, address } = await listen(server, credentials);
  process.stdout.write(`1|6|${network}|${address}|grpc|${own?.der.toString("base64").replace(/=+$/, "") ?? ""}\n`);
}

/** Serves any Terraform that is pointed here, until Ctrl-C. */
export async function serveDebugger<P>(provider: AnyProvider<P>): Promise<void> {
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));
  const { network, address } = await listen(createServer(provider), ServerCredentials.createInsecure());
  const Addr = { Network: network, String: address };
  const attachment = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr };
  const hosts = ["registry.terraform.io", "registry.opentofu.org"];
  const providers = JSON.stringify(Object.fromEntries(hosts.map((host) => [`${host}/${provider.source}`, attachment])));
  console.log("The provider is running. To attach Terraform to it, set this variable:\n");
  console.log(`\tTF_REATTACH_PROVIDERS='${providers.replaceAll("'", "\\u0027")}'\n`);
}

function createServer<P>(provider: AnyProvider<P>): Server {
  // A stray error must not end the process: the calls in progress hold state that Terraform does not have yet.
  process.on("uncaughtException", (error) => log("error", `Unexpected error: ${messageOf(error)}`));
  // Every call in progress listens to the one stop signal.
  setMaxListeners(0);
  const server = new Server({
    "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
    "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
    "grpc.enable_channelz": 0,
  });
  addProviderService(server, openSession(provider));
  return server;
}
