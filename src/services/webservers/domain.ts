import {
  bool,
  createdAt,
  entity,
  hostNameType,
  identifier,
  matching,
  optionalComputed,
  parentId,
  required,
  strictTags,
} from "../../engine";
import { WEB_SERVERS } from "./deploy";

const unchanging = "the platform can change only the tags of a domain";
const NO_TLS = "A binding sets up no certificate. Remove tls_enabled.";

export const webserverDomain = entity({
  noun: "web server domain",
  doc: "Records a domain name on an Nginx or Apache instance.",
  notes: "The platform only records the name. It sets up no virtual host, no certificate and no DNS record.",
  path: "/webservers/{instance_id}/domains",
  list: { key: "domains", use: "read" },
  updateMethod: "PATCH",
  nameAttribute: "domain_name",
  tags: strictTags,
  attributes: {
    id: identifier("ID of the binding."),
    instance_id: parentId(WEB_SERVERS, "Web server that the domain belongs to.", unchanging),
    domain_name: required(hostNameType, "Domain name, such as `www.example.com`.", {
      replace: unchanging,
      check: matching(/^[^\s/]+$/, 'It must be a bare domain name, such as "www.example.com".'),
    }),
    tls_enabled: optionalComputed(bool, "Do not set this: the platform no longer accepts `true`.", {
      absent: false,
      replace: unchanging,
      // The new binding would be refused.
      replaceIf: (planned) => planned !== true,
    }),
    is_default: optionalComputed(bool, "Whether this is the instance's default domain.", {
      absent: false,
      replace: unchanging,
    }),
    created_at: createdAt,
  },
  validate({ tls_enabled }, { warn }) {
    if (tls_enabled === true) warn("tls_enabled turns nothing on", NO_TLS, "tls_enabled");
  },
  plan({ prior, config, changed, replaces, refuse, warn }) {
    if (changed("tls_enabled") && config.tls_enabled === true)
      refuse({ summary: "A domain cannot be given TLS", detail: NO_TLS, at: "tls_enabled" });
    if (!prior || config.is_default !== true || !replaces("is_default")) return;
    warn(
      `This plan replaces the binding of ${prior.domain_name}`,
      "It is not the default, and only a new binding can be made so. If it was before, another domain has been made the default since. Set is_default on one domain of the instance only.",
      "is_default",
    );
  },
});
