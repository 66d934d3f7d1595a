import { generateKeyPairSync, randomBytes, sign } from "node:crypto";

/** One DER element. */
function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, "hex"));
const time = (ms: number) => der(0x18, Buffer.from(new Date(ms).toISOString().replace(/[-:T]|\.\d+/g, "")));

const ECDSA_WITH_SHA256 = "2a8648ce3d040302";
const COMMON_NAME = "550403";
const SUBJECT_ALT_NAME = "551d11";
const DAY_MS = 86_400_000;

/**
 * A self-signed certificate for `localhost`, made anew for each launch and never written to disk.
 * Its layout is fixed, so it is spelled out here: an X.509 library would be the slowest part of start-up.
 */
export function makeCertificate(): { der: Buffer; pem: Buffer; privateKey: Buffer } {
  const keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const host = Buffer.from("localhost");
  const name = sequence(der(0x31, sequence(oid(COMMON_NAME), der(0x0c, host))));
  const algorithm = sequence(oid(ECDSA_WITH_SHA256));
  const signed = sequence(
    der(0xa0, der(0x02, Buffer.from([2]))),
    der(0x02, Buffer.from([1]), randomBytes(15)),
    algorithm,
    name,
    sequence(time(Date.now() - DAY_MS), time(Date.now() + 365 * DAY_MS)),
    name,
    keys.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(sequence(oid(SUBJECT_ALT_NAME), der(0x04, sequence(der(0x82, host)))))),
  );
  const certificate = sequence(signed, algorithm, der(0x03, Buffer.from([0]), sign("sha256", signed, keys.privateKey)));
  return {
    der: certificate,
    pem: Buffer.from(`-----BEGIN CERTIFICATE-----\n${certificate.toString("base64")}\n-----END CERTIFICATE-----\n`),
    privateKey: Buffer.from(keys.privateKey.export({ type: "pkcs8", format: "pem" })),
  };
}
