import { readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";
import { codeOf, messageOf } from "../runtime/errors";

/** Where the distributions keep their bundle. The first that has certificates counts. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const DIRECTORIES = ["/etc/ssl/certs", "/etc/pki/tls/certs"];
/** A bundle of every public authority is a quarter of one MiB. */
const MAX_FILE_MIB = 16;
const PEM = /-----BEGIN CERTIFICATE-----([\w+/=\s]+)-----END CERTIFICATE-----/g;

export interface SystemTrust {
  /** In PEM, each once, and none that Node has built in. */
  readonly certificates: string[];
  /** What is wrong with SSL_CERT_FILE or SSL_CERT_DIR, as sentences. */
  readonly problems: string[];
}

/** The authorities that a Go program would trust. As there, a file that cannot be used is passed over. */
export function readSystemTrust(env = process.env, bundles = BUNDLES, directories = DIRECTORIES): SystemTrust {
  const problems: string[] = [];
  function fromVariable(name: string, path: string, read: (path: string) => string[]): string[] {
    try {
      const found = read(path);
      if (found.length === 0) problems.push(`${name} names ${path}, which holds no certificate in PEM form and UTF-8.`);
      return found;
    } catch (error) {
      problems.push(`${name} names ${path}, which cannot be read (${codeOf(error) || messageOf(error)}).`);
      return [];
    }
  }
  const { SSL_CERT_FILE: file, SSL_CERT_DIR: paths } = env;
  const found = new Set([
    ...(file ? fromVariable("SSL_CERT_FILE", file, inFile) : inFirstBundle(bundles)),
    ...(paths
      ? paths.split(delimiter).flatMap((path) => (path ? fromVariable("SSL_CERT_DIR", path, inDirectory) : []))
      : directories.flatMap(orNone(inDirectory))),
    ...inKeychain(),
  ]);
  for (const builtIn of tls.rootCertificates.flatMap(inText)) found.delete(builtIn);
  const asPem = (base64: string) =>
    `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
  return { certificates: [...found].map(asPem), problems };
}

const inText = (text: string) => [...text.matchAll(PEM)].map(([, base64 = ""]) => base64.replace(/\s/g, ""));

function inFile(path: string): string[] {
  const stats = statSync(path);
  // Reading a pipe may never end.
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB`);
  return inText(readFileSync(path, "utf8"));
}

const inDirectory = (path: string) => readdirSync(path).flatMap((name) => orNone(inFile)(join(path, name)));

function inFirstBundle(paths: string[]): string[] {
  return paths.map(orNone(inFile)).find((found) => found.length > 0) ?? [];
}

/** macOS and Windows keep their store in no file. Node reads it from version 22.15 on. */
function inKeychain(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  return process.platform === "linux" ? [] : (getCACertificates?.("system").flatMap(inText) ?? []);
}

const orNone = (read: (path: string) => string[]) => (path: string) => {
  try {
    return read(path);
  } catch {
    return [];
  }
};
