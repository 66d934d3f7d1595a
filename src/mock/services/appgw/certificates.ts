import { createPrivateKey, X509Certificate } from "node:crypto";
import * as v from "valibot";
import { kind } from "../../kind/kind";
import { inUse, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { omitEmpty } from "../../platform/wire";
import * as common from "./common";
import { badRequest, refuseIf } from "./common";
import { certificates, type Fields, gateways, listeners } from "./records";
import { sampleCertificate } from "./sample-certificate";

function readPem<T>(field: string, read: () => T): T {
  try {
    return read();
  } catch {
    throw badRequest(`${field} cannot be read as PEM`);
  }
}

function checkChain(chainPem: string, now: number): void {
  const chain = chainPem
    .split("-----BEGIN CERTIFICATE-----")
    .slice(1)
    .map((block) =>
      readPem(
        "chainPem",
        () => new X509Certificate(Buffer.from(/^([^-]*)-----END CERTIFICATE-----/.exec(block)?.[1] ?? "", "base64")),
      ),
    );
  for (const [index, certificate] of chain.entries()) {
    const issuer = chain[index + 1];
    refuseIf(Date.parse(certificate.validTo) < now, `certificate ${index + 1} of the chain has expired`);
    refuseIf(
      issuer && !certificate.verify(issuer.publicKey),
      `certificate ${index + 1} of the chain is not signed by the next`,
    );
  }
}

function describe(chainPem: string, privateKeyPem: string): Fields {
  const leaf = readPem("chainPem", () => new X509Certificate(chainPem));
  const key = readPem("privateKeyPem", () => createPrivateKey(privateKeyPem));
  refuseIf(!leaf.checkPrivateKey(key), "the key does not belong to the first certificate of the chain");
  const time = (text: string) => new Date(text).toISOString().replace(".000", "");
  return {
    source: "uploaded",
    commonName: /^CN=(.*)$/m.exec(leaf.subject ?? "")?.[1],
    sans: leaf.subjectAltName?.match(/(?<=DNS:)[^,]+/g)?.slice(),
    issuer: leaf.issuer?.replaceAll("\n", ","),
    serialNumber: leaf.serialNumber,
    fingerprintSha256: leaf.fingerprint256.replaceAll(":", "").toLowerCase(),
    notBefore: time(leaf.validFrom),
    notAfter: time(leaf.validTo),
    autoRenew: false,
  };
}

common.raiseOnRemove(certificates, (certificate) => certificate.parent);

export const certificateKind = kind(certificates, {
  ...common.tagged,
  name: "appgwCertificates",
  path: `${common.GATEWAY}/certificates`,
  wire: (certificate, spell) => ({
    id: certificates.spell(spell, certificate),
    gatewayId: gateways.spell(spell, certificate.parent),
    name: certificate.name,
    status: certificate.status,
    ...omitEmpty(certificate.fields),
    ...common.childWire(certificate),
  }),
  create: {
    status: 202,
    body: v.object({ name: requiredText, chainPem: requiredText, privateKeyPem: requiredText, tags: optionalTags }),
    make({ name, chainPem, privateKeyPem }, { tenant, parent, tags, call }) {
      // A seed may be an old certificate, which has expired since.
      checkChain(chainPem, call ? Date.now() + tenant.settings.clockSkew : 0);
      const fields = describe(chainPem, privateKeyPem);
      return { ...common.newChild(tenant, parent, { name, tags }), parent, chainPem, privateKeyPem, fields };
    },
    // Only this reply has the chain, and not byte for byte as it was sent.
    reply: (shown, { chainPem }) => ({ ...shown, chainPem: chainPem.trim() }),
  },
  list: common.inferredList("certificates"),
  update: common.tagsOnlyUpdate,
  delete: {
    check(certificate, { tenant }) {
      for (const { name, defaultCertificate, sniCertificates } of listeners.all(tenant, certificate.parent)) {
        if ([defaultCertificate, ...sniCertificates].includes(certificate))
          throw inUse(`the listener ${name} uses the certificate`);
      }
    },
  },
  control: {
    parentField: "gatewayId",
    hidden: ({ chainPem, privateKeyPem }) => ({ chainPem, privateKeyPem }),
    seedDefaults: { name: "seeded", ...sampleCertificate() },
    patch: common.fieldPatch(["source", "autoRenew", "dnsZoneId", "notAfter", "fingerprintSha256"]),
  },
});
