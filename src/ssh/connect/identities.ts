import { readFile } from "node:fs/promises";
import { codeOf, messageOf } from "../../runtime/errors";
import { localPath } from "../local-path";
import type { Credentials } from "../settings";
import { type AgentIdentity, listAgent } from "./agent";
import { type Identity, parsePrivateKey } from "./private-key";
import { fingerprintOf, isCertificate, keyTypeOf, parsePublicKeys } from "./public-key";

export interface Identities {
  /** Named by the credentials, and offered before a password. */
  own: Identity[];
  /** Held by the agent, and offered last. */
  agent: Identity[];
}

export async function loadIdentities(credentials: Credentials, signal: AbortSignal): Promise<Identities> {
  const { identityFiles = [], passphrase, certificate, password } = credentials;
  const key = await loadKey(credentials);
  // What cannot be used, such as a stale SSH_AUTH_SOCK, must not stop a login that does not need it.
  const problems: string[] = [];
  const passOver = (what: string) => (error: unknown) => {
    problems.push(`${what} cannot be used: ${messageOf(error)}`);
    return [];
  };
  const agent = await loadAgent(credentials, signal).catch(passOver("the SSH agent"));
  const keys: Identity[] = [];
  for (const path of identityFiles) {
    keys.push(...(await loadIdentityFile(path, passphrase, agent).catch(passOver(`the IdentityFile ${path}`))));
  }
  if (key) keys.push(key);
  if (problems.length > 0 && keys.length + agent.length === 0 && password === undefined) {
    throw new Error(`There is no private key or password, and ${problems.join("; and ")}.`);
  }
  const certified = certificate ? [certify(certificate, [...keys, ...agent])] : [];
  return {
    own: [...certified, ...keys],
    agent: agent.filter(({ blob }) => !keys.some((own) => own.blob.equals(blob))),
  };
}

async function loadKey({ privateKey, privateKeyPath, passphrase }: Credentials): Promise<Identity | undefined> {
  // A key given in place of its path must not end up in a message.
  if (/PRIVATE KEY|^\s*(PuTTY-User-Key-File|LS0tLS1CRUdJTi)/.test(privateKeyPath ?? "")) {
    throw new Error("The private key's path holds a key, not a path.");
  }
  try {
    const text = privateKeyPath ? await readFile(localPath(privateKeyPath), "utf8") : privateKey;
    return text === undefined ? undefined : parsePrivateKey(text, passphrase);
  } catch (error) {
    throw new Error(`Cannot use the private key${privateKeyPath ? ` ${privateKeyPath}` : ""}: ${messageOf(error)}.`);
  }
}

const publicKeysAt = async (path: string) => parsePublicKeys(await readFile(localPath(path), "utf8").catch(() => ""));

/** As in OpenSSH, the agent signs for a file whose key it holds, and a certificate beside the file is offered too. */
async function loadIdentityFile(path: string, passphrase: string | undefined, agent: Identity[]): Promise<Identity[]> {
  const stem = path.replace(/\.pub$/, "");
  const [publicHalf] = await publicKeysAt(`${stem}.pub`);
  const key =
    agent.find(({ blob }) => publicHalf?.equals(blob)) ?? parsePrivateKey(await readKeyFile(path), passphrase);
  const certificates = (await publicKeysAt(`${stem}-cert.pub`)).filter((blob) => isIssuedFor(blob, key));
  return [...certificates.map((blob) => ({ blob, sign: key.sign })), key];
}

const readKeyFile = (path: string) =>
  readFile(localPath(path), "utf8").catch((error) => {
    throw codeOf(error) === "ENOENT" ? new Error("it does not exist") : error;
  });

async function loadAgent({ agent }: Credentials, signal: AbortSignal): Promise<Identity[]> {
  if (!agent) return [];
  const held = await listAgent(agent.socket, signal);
  const preferred = agent.identity ? await named(agent.identity, held) : [];
  return [...new Set([...preferred, ...held])];
}

/** An identity is a key's comment, its fingerprint, the text of its public half, or the path of either half. */
async function named(identity: string, held: AgentIdentity[]): Promise<AgentIdentity[]> {
  const blobs = [...parsePublicKeys(identity), ...(await publicKeysAt(`${identity.replace(/\.pub$/, "")}.pub`))];
  return held.filter(
    (key) =>
      [key.comment, fingerprintOf(key.blob)].includes(identity.trim()) ||
      blobs.some((blob) => blob.equals(key.blob) || isIssuedFor(key.blob, { blob })),
  );
}

/** Whether the credentials name an identity that the agent does not hold. */
export async function lacksAgentIdentity({ agent }: Credentials, signal: AbortSignal): Promise<boolean> {
  if (!agent?.identity) return false;
  return (await named(agent.identity, await listAgent(agent.socket, signal).catch(() => []))).length === 0;
}

/** A certificate repeats the fields that follow the type in its key. */
const isIssuedFor = (certificate: Buffer, { blob }: Pick<Identity, "blob">) =>
  isCertificate(certificate) && certificate.includes(blob.subarray(4 + keyTypeOf(blob).length));

function certify(text: string, keys: Identity[]): Identity {
  const blob = parsePublicKeys(text).find(isCertificate);
  if (!blob) throw new Error("The certificate is not an OpenSSH certificate. Give the text of the -cert.pub file.");
  const key = keys.find((key) => isIssuedFor(blob, key));
  if (!key) throw new Error("The certificate was issued neither for the private key nor for a key in the agent.");
  return { blob, sign: key.sign };
}
