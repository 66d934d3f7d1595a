import * as v from "valibot";
import type { ApiError } from "../../api/api-error";
import { many, textOrEmpty } from "../../api/shapes";
import { computed, Failure, isRefusal, listOf, lookup, object, optional, setOf, string } from "../../engine";
import { parseRoots, plainFingerprint, untrusted } from "./root-certificates";

const Bundle = v.object({ pem: textOrEmpty, certificates: many(v.object({ fingerprintSha256: textOrEmpty })) });

const asSet = (fingerprints: readonly string[]) => [...new Set(fingerprints.map(plainFingerprint))].sort().join(", ");

function checkFingerprints(fingerprints: readonly string[]): string | undefined {
  if (fingerprints.length === 0) return "No bundle can match an empty set. To check nothing, leave it out.";
  const wrong = fingerprints.find((one) => !/^[\da-f]{64}$/.test(plainFingerprint(one)));
  if (wrong === undefined) return undefined;
  return `${JSON.stringify(wrong)} is not a SHA-256 fingerprint. Write 64 hexadecimal digits, with or without colons.`;
}

const certificate = object({
  subject: computed(string, "Subject of the certificate, in RFC 2253 form."),
  fingerprint_sha256: computed(string, "SHA-256 of the certificate, in lower-case hexadecimal."),
  not_before: computed(string, "Time from which the certificate is valid."),
  not_after: computed(string, "Time when the certificate expires."),
});

export const caBundleLookup = lookup({
  noun: "the CA bundle",
  doc: "The root certificates with which to verify managed databases, caches, brokers and web servers.",
  notes:
    "While the platform rotates its root certificate, the bundle has two. `expected_fingerprints` must then list both, or the plan fails.",
  attributes: {
    expected_fingerprints: optional(
      setOf(string),
      "SHA-256 fingerprints that the bundle must have, no more and no fewer. Letter case and colons do not matter.",
      { check: checkFingerprints },
    ),
    pem: computed(string, "The certificates, as PEM."),
    fingerprints: computed(listOf(string), "Their SHA-256 fingerprints, in lower-case hexadecimal."),
    certificates: computed(listOf(certificate), "The certificates, in the order of `pem`."),
  },
  async read({ expected_fingerprints: expected }, api, { warn }) {
    const isFinal = (error: ApiError) => isRefusal(error, { code: "CA_BUNDLE_UNAVAILABLE" });
    const bundle = (await api.send({ method: "GET", path: "/v1/pki/ca-bundle", isFinal })).parse(Bundle);
    const roots = parseRoots(bundle.pem);
    const fingerprints = roots.map((root) => root.fingerprint_sha256);
    if (asSet(fingerprints) !== asSet(bundle.certificates.map((one) => one.fingerprintSha256))) {
      throw untrusted("its certificates are not the ones that the platform lists beside it");
    }
    if (expected && asSet(expected) !== asSet(fingerprints)) {
      throw new Failure(
        "The CA bundle is not the expected one",
        `It has ${asSet(fingerprints)}. Change expected_fingerprints only once Frostmoln has confirmed these to you in another way.`,
        "expected_fingerprints",
      );
    }
    for (const { subject, not_after } of roots) {
      if (Date.parse(not_after) >= Date.now()) continue;
      warn(
        "A root in the CA bundle has expired",
        `${JSON.stringify(subject)} expired at ${not_after}, so clients refuse the certificates that it signed.`,
      );
    }
    const certificates = roots.map(({ pem: _, ...described }) => described);
    return { pem: roots.map(({ pem }) => pem).join(""), fingerprints, certificates };
  },
});
