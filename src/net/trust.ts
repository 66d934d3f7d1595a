import tls, { type SecureContext } from "node:tls";
import { codeOf, messageOf } from "../runtime/errors";
import { type Address, formatAddress, SettingError } from "./address";
import { readSystemTrust } from "./system-trust";

const UNKNOWN_AUTHORITY = /^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED/;

/** Runs `connect` with Node's own authorities, and again with the system's if Node does not know the server's. */
export type Trust = <T>(server: Address, connect: (system?: SecureContext) => Promise<T>) => Promise<T>;

/** The system's store is slow to read, so that happens once, and only for a server that needs it. */
export function createTrust(): Trust {
  const needSystemTrust = new Set<string>();
  let system: ReturnType<typeof loadSystemTrust> | undefined;

  return async function trust(server, connect) {
    const name = formatAddress(server);
    const used = needSystemTrust.has(name) ? system : undefined;
    try {
      return await connect(used?.context);
    } catch (error) {
      if (!UNKNOWN_AUTHORITY.test(codeOf(error))) throw error;
      if (used) {
        const cause = `the certificate of ${name} is not from a trusted authority (${messageOf(error)}).`;
        const cure = "Add the authority to the system's trust store, or name its PEM file in SSL_CERT_FILE";
        throw new SettingError([cause, ...used.problems, cure].join(" "));
      }
      system ??= loadSystemTrust();
      needSystemTrust.add(name);
      return trust(server, connect);
    }
  };
}

function loadSystemTrust() {
  const { certificates, problems } = readSystemTrust();
  // As in Go, a listed certificate is trusted even if its own issuer is not listed.
  return { context: tls.createSecureContext({ ca: certificates, allowPartialTrustChain: true }), problems };
}
