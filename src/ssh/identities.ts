import { readFile } from "node:fs/promises";
import { messageOf } from "../runtime/errors";
import { type AgentIdentity, listAgent } from "./agent";
import { localPath } from "./local-path";
import { type Identity, parsePrivateKey } from "./private-key";
import { isCertificate, keyTypeOf, parsePublicKeys } from "./public-key";
import type { Credentials } from "./settings";

export interface Identities {
  /** Named by the credentials, and offered before a password. */
  own: Identity[];
  /** Held by the agent, and offered last. */
  agent: Identity[];
}

export async function loadIdentities(credentials: Credentials, signal: AbortSignal): Promise<Identities> {
  const key = await loadKey(credentials);
  const hasOwn = key !== undefined || credentials.password !== undefined;
  const agent = await loadAgent(credentials, signal).catch((error) => {
    // A stale SSH_AUTH_SOCK must not stop a login that does not need it.
    if (hasOwn) return [];
    throw new Error(`There is no private key or password, and the SSH agent cannot be used: ${messageOf(error)}.`);
  });
  const keys = key ? [key] : [];
  const certified = credentials.certificate ? [certify(credentials.certificate, [...keys, ...agent])] : [];
  return { own: [...certified, ...keys], agent };
}

async function loadKey({ privateKey, privateKeyPath, passphrase }: Credentials): Promise<Identity | undefined> {
  // A key given in place of its path must not end up in a message.
  if (privateKeyPath?.includes("PRIVATE KEY")) throw new Error("The private key's path holds a key, not a path.");
  try {
    const text = privateKeyPath ? await readFile(localPath(privateKeyPath), "utf8") : privateKey;
    return text === undefined ? undefined : parsePrivateKey(text, passphrase);
  } catch (error) {
    throw new Error(`Cannot use the private key${privateKeyPath ? ` ${privateKeyPath}` : ""}: ${messageOf(error)}.`);
  }
}

async function loadAgent({ agent }: Credentials, signal: AbortSignal): Promise<Identity[]> {
  if (!agent) return [];
  const held = await listAgent(agent.socket, signal);
  const { identity } = agent;
  if (!identity) return held;
  // The identity is a key's comment, or the path of either of its halves.
  const publicHalf = `${localPath(identity).replace(/\.pub$/, "")}.pub`;
  const [named] = parsePublicKeys(await readFile(publicHalf, "utf8").catch(() => ""));
  const preferred = ({ blob, comment }: AgentIdentity) => comment === identity || named?.equals(blob) === true;
  return held.toSorted((a, b) => Number(preferred(b)) - Number(preferred(a)));
}

function certify(text: string, keys: Identity[]): Identity {
  const blob = parsePublicKeys(text).find(isCertificate);
  if (!blob) throw new Error("The certificate is not an OpenSSH certificate. Give the text of the -cert.pub file.");
  // A certificate repeats the fields that follow the type in its key.
  const key = keys.find((key) => blob.includes(key.blob.subarray(4 + keyTypeOf(key.blob).length)));
  if (!key) throw new Error("The certificate was issued neither for the private key nor for a key in the agent.");
  return { blob, sign: key.sign };
}
