import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

const hex = (text: string) => Buffer.from(text, "hex");

/** One DER value of up to 65,535 bytes. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const ECDSA_WITH_SHA256 = sequence(hex("06082a8648ce3d040302"));
const [VERSION_3, SERIAL_1, COMMON_NAME, ALT_NAMES] = ["a003020102", "020101", "0603550403", "0603551d11"];

const nameOf = (host: string) => sequence(der(0x31, sequence(hex(COMMON_NAME), der(0x0c, Buffer.from(host)))));

interface Pair {
  chainPem: string;
  privateKeyPem: string;
}

/**
 * A certificate with a new key, so that no test has to keep a key in a file. It is self-signed, unless `issuer` is an
 * earlier result, whose chain then follows it.
 */
export function sampleCertificate(
  host = "www.example.com",
  { issuer, expired }: { issuer?: Pair; expired?: boolean } = {},
): Pair {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const issuerName = nameOf(issuer ? new X509Certificate(issuer.chainPem).subject.replace("CN=", "") : host);
  const [from, to] = expired ? ["100101000000Z", "110101000000Z"] : ["260101000000Z", "490101000000Z"];
  const validity = sequence(der(0x17, Buffer.from(from)), der(0x17, Buffer.from(to)));
  const altNames = der(0xa3, sequence(sequence(hex(ALT_NAMES), der(0x04, sequence(der(0x82, Buffer.from(host)))))));
  const key = publicKey.export({ type: "spki", format: "der" });
  const signed = sequence(
    hex(VERSION_3),
    hex(SERIAL_1),
    ECDSA_WITH_SHA256,
    issuerName,
    validity,
    nameOf(host),
    key,
    altNames,
  );
  const certificate = sequence(
    signed,
    ECDSA_WITH_SHA256,
    der(0x03, hex("00"), sign("sha256", signed, issuer?.privateKeyPem ?? privateKey)),
  );
  return {
    chainPem: new X509Certificate(certificate).toString() + (issuer?.chainPem ?? ""),
    privateKeyPem: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
