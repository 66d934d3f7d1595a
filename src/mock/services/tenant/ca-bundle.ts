import { X509Certificate } from "node:crypto";
import type { Handler } from "../../http/call";
import { Refusal } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { expiredRoot, intermediate, nextRoot, notCa, root } from "./certificates";
import { settings } from "./settings";

const rfc3339 = (date: string) => new Date(date).toISOString().replace(".000", "");

function describe(pem: string) {
  const { subject, fingerprint256, validFrom, validTo } = new X509Certificate(pem);
  return {
    subject: subject.split("\n").reverse().join(","),
    fingerprintSha256: fingerprint256.replaceAll(":", "").toLowerCase(),
    notBefore: rfc3339(validFrom),
    notAfter: rfc3339(validTo),
  };
}

const BUNDLES = {
  one: { listed: [root] },
  two: { listed: [nextRoot, root], pem: `${root}\n${nextRoot}` },
  expired: { listed: [expiredRoot] },
  empty: { listed: [] },
  intermediate: { listed: [root, intermediate] },
  notCa: { listed: [notCa] },
  otherText: { listed: [root], pem: `The first root:\n${root}` },
  headers: { listed: [root], pem: root.replace("\n", "\nComment: the first root\n\n") },
  wrongFingerprint: { listed: [root], pem: nextRoot },
};

export const caBundle: Handler = ({ tenant }) => {
  const chosen = settings.of(tenant).caBundle;
  if (chosen === "unavailable") throw new Refusal(503, "CA_BUNDLE_UNAVAILABLE", "no CA bundle has been published");
  const { listed, pem = listed.join("") }: { listed: string[]; pem?: string } = BUNDLES[chosen];
  return json({ pem, certificates: listed.map(describe) });
};
