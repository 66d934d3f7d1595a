import { X509Certificate } from "node:crypto";
import { ApiError } from "../../api/api-error";

const BLOCK = /-----BEGIN CERTIFICATE-----([A-Za-z\d+/=\s]+)-----END CERTIFICATE-----/g;

export const untrusted = (reason: string) =>
  new ApiError(`The bundle is not to be trusted: ${reason}. Check api_endpoint and any proxy, then tell Frostmoln.`);

export const plainFingerprint = (text: string) => text.replaceAll(":", "").toLowerCase();

const rfc3339 = (date: string) => new Date(date).toISOString().replace(/\.\d+Z$/, "Z");

function parseCertificate(base64: string): X509Certificate {
  try {
    return new X509Certificate(Buffer.from(base64, "base64"));
  } catch {
    throw untrusted("one of its certificates cannot be read");
  }
}

function describeRoot(certificate: X509Certificate) {
  // Node lists the parts in the opposite order to RFC 2253, and escapes them already.
  const subject = certificate.subject.split("\n").reverse().join(",").replaceAll(" + ", "+");
  const isSelfSigned = certificate.issuer === certificate.subject && certificate.verify(certificate.publicKey);
  if (!certificate.ca || !isSelfSigned) throw untrusted(`${JSON.stringify(subject)} is not a self-signed CA`);
  return {
    pem: certificate.toString(),
    subject,
    fingerprint_sha256: plainFingerprint(certificate.fingerprint256),
    not_before: rfc3339(certificate.validFrom),
    not_after: rfc3339(certificate.validTo),
  };
}

/** Whatever else the text held would end up in a trust store, so it must be root certificates and nothing more. */
export function parseRoots(pem: string) {
  if (pem.replace(BLOCK, "").trim() !== "") throw untrusted("it holds something other than certificates");
  const roots = [...pem.matchAll(BLOCK)].map(([, base64 = ""]) => describeRoot(parseCertificate(base64)));
  if (roots.length === 0) throw untrusted("it holds no certificate");
  return roots;
}
