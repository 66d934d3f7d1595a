import { codeOf, messageOf } from "../../runtime/errors";
import type { Credentials } from "../settings";
import { type AgentIdentity, listAgent } from "./agent";
import { type Identity, parsePrivateKey } from "./private-key";
import { fingerprintOf, isCertificate, keyTypeOf, parsePublicKeys } from "./public-key";
import { readText } from "./text-file";

export interface Identities {
  /** Named by the credentials, and offered before a password. */
  own: Identity[];
  /** Held by the agent, and offered last. */
  agent: Identity[];
}

export async function loadIdentities(credentials: Credentials, signal: AbortSignal): Promise<Identities> {
  const { identityFiles = [], certificateFiles = [], passphrase, certificate, password } = credentials;
  const key = await loadKey(credentials);
  // What cannot be used, such as a stale SSH_AUTH_SOCK, must not stop a login that does not need it.
  const problems: string[] = [];
  const missing: string[] = [];
  const held = await loadAgent(credentials, signal).catch((error) => {
    problems.push(`the SSH agent cannot be used: ${messageOf(error)}`);
    return { all: [], offered: [] };
  });
  const keys: Identity[] = [];
  for (const path of identityFiles) {
    try {
      keys.push(...(await loadIdentityFile(path, passphrase, held.all)));
    } catch (error) {
      if (codeOf(error) === "ENOENT") missing.push(path);
      else problems.push(`the IdentityFile ${path} cannot be used: ${messageOf(error)}`);
    }
  }
  if (key) keys.push(key);
  const signers = [...keys, ...held.all];
  const fromFiles = (await Promise.all(certificateFiles.map(publicKeysAt))).flat();
  const certified = [
    ...(certificate ? [certify(certificate, signers)] : []),
    ...fromFiles.flatMap((blob) => withSigner(blob, signers) ?? []),
  ];
  // Each offer counts against the server's limit, so none is made twice.
  const all = [...certified, ...keys, ...held.offered];
  const isFirst = (identity: Identity) => all.find(({ blob }) => blob.equals(identity.blob)) === identity;
  const own = [...new Set([...certified, ...keys])].filter(isFirst);
  if (missing.length > 0) problems.push(`no IdentityFile exists at ${missing.join(", ")}`);
  if (problems.length > 0 && all.length === 0 && password === undefined) {
    throw new Error(`There is no private key or password, and ${problems.join("; and ")}.`);
  }
  return { own, agent: held.offered.filter((identity) => isFirst(identity) && !own.includes(identity)) };
}

async function loadKey({ privateKey, privateKeyPath, passphrase }: Credentials): Promise<Identity | undefined> {
  // A key given in place of its path must not end up in a message.
  if (/PRIVATE KEY|^\s*(PuTTY-User-Key-File|LS0tLS1CRUdJTi)/.test(privateKeyPath ?? "")) {
    throw new Error("The private key's path holds a key, not a path.");
  }
  try {
    const text = privateKeyPath ? await readText(privateKeyPath) : privateKey;
    return text === undefined ? undefined : parsePrivateKey(text, passphrase);
  } catch (error) {
    throw new Error(`Cannot use the private key${privateKeyPath ? ` ${privateKeyPath}` : ""}: ${messageOf(error)}.`);
  }
}

const publicKeysAt = async (path: string) => parsePublicKeys(await readText(path).catch(() => ""));

/** As in OpenSSH, the agent signs for a file whose key it holds, and a certificate beside the file is offered too. */
async function loadIdentityFile(path: string, passphrase: string | undefined, agent: Identity[]): Promise<Identity[]> {
  const stem = path.replace(/\.pub$/, "");
  // The file itself may be the public half, under any name.
  const [publicHalf] = [...(await publicKeysAt(path)), ...(await publicKeysAt(`${stem}.pub`))];
  const key = agent.find(({ blob }) => publicHalf?.equals(blob)) ?? parsePrivateKey(await readText(path), passphrase);
  const certificates = (await publicKeysAt(`${stem}-cert.pub`)).filter((blob) => isIssuedFor(blob, key));
  return [...certificates.map((blob) => ({ blob, sign: key.sign })), key];
}

/** The keys that the agent holds, and those of them to offer, in order. */
async function loadAgent({ agent }: Credentials, signal: AbortSignal): Promise<Record<"all" | "offered", Identity[]>> {
  if (!agent) return { all: [], offered: [] };
  const all = await listAgent(agent.socket, signal);
  const preferred = agent.identity ? await named(agent.identity, all) : [];
  return { all, offered: [...new Set([...preferred, ...(agent.identitiesOnly ? [] : all)])] };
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

function withSigner(certificate: Buffer, keys: Identity[]): Identity | undefined {
  const key = keys.find((one) => one.blob.equals(certificate) || isIssuedFor(certificate, one));
  return key && { blob: certificate, sign: key.sign };
}

function certify(text: string, keys: Identity[]): Identity {
  const blob = parsePublicKeys(text).find(isCertificate);
  if (!blob) throw new Error("The certificate is not an OpenSSH certificate. Give the text of the -cert.pub file.");
  const identity = withSigner(blob, keys);
  if (!identity) throw new Error("The certificate was issued neither for the private key nor for a key in the agent.");
  return identity;
}
