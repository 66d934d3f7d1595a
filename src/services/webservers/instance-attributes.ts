import {
  bool,
  computed,
  idType,
  mapOf,
  notEmpty,
  nullable,
  nullableString,
  number,
  optionalComputed,
  required,
  string,
  wholeNumber,
} from "../../engine";
import { fixedFlavor, growingStorage, managedAttributes, softwareVersion } from "../../engine/managed-attributes";

const fixedPhp = "the platform sets PHP up only when the instance is made";

export const attributesFor = (exampleVersion: string) => ({
  ...managedAttributes,
  version: required(string, `Version of the web server, such as \`${exampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
  }),
  flavor_id: required(string, "Flavor, such as `web.co1.small`.", fixedFlavor),
  storage_gb: required(number, "Storage for the site, in GB.", { ...growingStorage, check: wholeNumber(1) }),
  php_enabled: optionalComputed(bool, "Whether it runs PHP.", { replace: fixedPhp, absent: false }),
  php_version: optionalComputed(nullableString, "Version of PHP, such as `8.3`. Left out, the platform chooses.", {
    replace: fixedPhp,
  }),
  config: optionalComputed(
    nullable(mapOf(string)),
    "Settings, such as `gzip`, `indexFiles`, `clientMaxBodySize`, `securityHeaders` and `spaFallback`. `{}` resets them, and leaving it out keeps them as they are.",
    { sendAs: "typeConfig", readAs: ["typeConfig", "engineConfig"], stable: true },
  ),
  public: optionalComputed(bool, "Whether it has a public address.", {
    stable: true,
    // A new instance is exposed only once it runs.
    matches: (shown, wanted) => !shown || wanted === true,
  }),
  public_ip: computed(nullableString, "Public address, while `public` is true.", { changesWith: ["public"] }),
  tls_enabled: optionalComputed(bool, "Whether it serves HTTPS. The platform decides that, so leave it out.", {
    sendAs: false,
    stable: true,
    unchangeable: "the platform decides it, so it is best to remove tls_enabled",
  }),
  security_group_id: computed(nullable(idType), "The platform's own group, which opens ports 80 and 443.", {
    stable: true,
  }),
  tenant_id: computed(nullable(idType), "Tenant that owns it.", { stable: true }),
});
export type Attributes = ReturnType<typeof attributesFor>;
