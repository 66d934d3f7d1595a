import * as v from "valibot";
import { textOrEmpty } from "../../api/shapes";
import {
  bool,
  computed,
  entity,
  identifier,
  idType,
  listOf,
  notEmpty,
  optional,
  required,
  strictTags,
  string,
  writeOnlyTwin,
  writeOnlyVersion,
} from "../../engine";
import {
  chainType,
  checkLeaf,
  cleanCertificates,
  hasFingerprint,
  whatHasExpired,
  whyNoChain,
} from "./certificate-text";
import { GATEWAY, gatewayId, partRoute, timestamps } from "./common";
import { checkKey, cleanKey, privateKeyType } from "./private-key-text";

const replace = "the platform cannot edit a certificate";
const fact = (doc: string) => computed(string, doc);

export const certificate = entity({
  noun: "certificate",
  doc: "A TLS certificate and its key, uploaded for the listeners of an application gateway.",
  notes: `Prefer \`private_key_pem_wo\`, which keeps the key out of state.

Replacing the certificate also replaces each listener that uses it, which closes the listener's port until the next config apply. The plan warns about that, and [Rotating a certificate](../guides/rotating-a-certificate.md) shows how to keep the gap short. Put a version into \`name\`, since the platform may require unique names.

The chain and the key are compared by content. Line ends, indentation, text around the blocks, and another form of the same key plan no change. The plan of a new certificate fails if one in its chain is damaged, has expired, or is not signed by the next. A certificate that is already uploaded only gets a warning when it expires.

The platform never returns the key. After an import, if the fingerprint of the configured certificate matches, the first apply copies the chain and the key from your configuration into state, and sends no request.`,
  ...partRoute(`${GATEWAY}/certificates`),
  tags: strictTags,
  extra: v.object({ chainPem: textOrEmpty }),
  attributes: {
    id: identifier("ID of the certificate."),
    gateway_id: gatewayId,
    name: required(string, "Name of the certificate.", { replace, check: notEmpty }),
    chain_pem: required(chainType, "The server's certificate, followed by its intermediate certificates, as PEM.", {
      replace,
      read: false,
      send: cleanCertificates,
      // An import may find no chain. The plan refuses a new certificate without one.
      check: (chain) => (chain === "" ? undefined : checkLeaf(chain)),
    }),
    private_key_pem: optional(
      privateKeyType,
      "Private key of the server's certificate, as PEM, in PKCS#8, PKCS#1 or SEC1 form.",
      {
        replace,
        sensitive: true,
        read: false,
        send: (key) => cleanKey(key ?? ""),
      },
    ),
    private_key_pem_wo: writeOnlyTwin("private_key_pem"),
    private_key_pem_wo_version: writeOnlyVersion("private_key_pem", replace),
    source: fact("`uploaded`, or `acmeDns01` for a certificate that the platform obtained through ACME."),
    status: computed(string, "Status, such as `active`."),
    common_name: fact("The subject's common name."),
    sans: computed(listOf(string), "The subject's alternative names."),
    issuer: fact("Issuer of the certificate."),
    serial_number: fact("Serial number of the certificate."),
    fingerprint_sha256: fact("SHA-256 fingerprint of the server's certificate."),
    not_before: fact("Time from which the certificate is valid."),
    not_after: fact("Time when the certificate expires."),
    auto_renew: computed(bool, "Whether the platform renews the certificate."),
    dns_zone_id: computed(idType, 'ID of the DNS zone that the platform uses to renew the certificate, or `""`.'),
    ...timestamps,
  },
  validate(config, { error }) {
    const chain = (typeof config.chain_pem === "string" && config.chain_pem) || undefined;
    for (const name of ["private_key_pem", "private_key_pem_wo"] as const) {
      const key = config[name];
      const problem = typeof key === "string" && checkKey(key, chain);
      if (problem) error(`Invalid ${name}`, problem, name);
    }
  },
  plan({ prior, config, planned: { chain_pem }, action, takeOnTrust, refuse, warn, error }) {
    const isImported = prior?.private_key_pem === null && prior.private_key_pem_wo_version === null;
    if (config.private_key_pem === null && config.private_key_pem_wo === null && !isImported) {
      error("The private key is missing", "Set private_key_pem_wo with its version, or private_key_pem.");
    }
    if (typeof chain_pem !== "string") return;
    if (isImported && hasFingerprint(chain_pem, prior.fingerprint_sha256)) {
      takeOnTrust(
        ["chain_pem", "private_key_pem", "private_key_pem_wo_version"],
        `The chain and key of the certificate "${prior.name}" are taken from the configuration`,
        "The leaf is the one that the platform has, so nothing is sent. If the intermediates may differ, apply with -replace.",
      );
    }
    // The clock decides only these diagnostics, and nothing that is planned.
    const expiry = whatHasExpired(chain_pem, Date.now());
    if (action() !== "update") {
      const detail = whyNoChain(chain_pem) ?? expiry;
      if (detail) refuse({ summary: "Invalid chain_pem", detail, at: "chain_pem" });
    } else if (expiry) warn(`The chain of the certificate "${prior?.name}" has expired`, expiry, "chain_pem");
  },
  matches: ({ shown: { fingerprint_sha256: fingerprint } }, { chain_pem }) =>
    !fingerprint || hasFingerprint(chain_pem ?? "", fingerprint),
  // Only some replies have the chain, and an import needs a value.
  observe: ({ extra }, { chain_pem }) => ({ chain_pem: chain_pem ?? extra.chainPem }),
  advice: (verb) => ({
    "HTTP 409": verb === "delete" && "Remove it from the listeners that use it first.",
  }),
});
