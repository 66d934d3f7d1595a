import {
  bool,
  computed,
  idType,
  mapOf,
  NO_CATALOG,
  notEmpty,
  nullable,
  nullableString,
  number,
  optionalComputed,
  required,
  string,
  versionType,
  wholeNumber,
} from "../../engine";
import { allocatedBytes, fixedFlavor, managedAttributes, softwareVersion } from "../managed/shared";

const fixedPhp = "the platform sets PHP up only when the instance is made";

export const attributesFor = (exampleVersion: string) => ({
  ...managedAttributes,
  version: required(versionType, `Version of the web server, such as \`${exampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
  }),
  flavor_id: required(string, "Flavor, such as `web.co1.small`.", fixedFlavor),
  storage_gb: required(number, "Storage for the site, in GB.", { check: wholeNumber(1), references: NO_CATALOG }),
  size_bytes: allocatedBytes("storage_gb"),
  php_enabled: optionalComputed(bool, "Whether it runs PHP.", { replace: fixedPhp, absent: false }),
  php_version: optionalComputed(
    nullable(versionType),
    "Version of PHP, such as `8.3`. Left out, the platform chooses.",
    { references: NO_CATALOG, replace: fixedPhp },
  ),
  config: optionalComputed(
    nullable(mapOf(string)),
    "Settings, such as `gzip`, `indexFiles`, `clientMaxBodySize`, `securityHeaders` and `spaFallback`. `{}` resets them, and leaving it out keeps them as they are.",
    { send: "typeConfig", read: ["typeConfig", "engineConfig"], references: NO_CATALOG },
  ),
  public: optionalComputed(bool, "Whether it has a public address."),
  public_ip: computed(nullableString, "Public address, while `public` is true.", { changesWith: ["public"] }),
  tls_enabled: optionalComputed(bool, "Whether it serves HTTPS. The platform decides that, so leave it out.", {
    send: false,
    unchangeable: "the platform decides it, so it is best to remove tls_enabled",
  }),
  security_group_id: computed(nullable(idType), "The platform's own group, which opens ports 80 and 443."),
  tenant_id: computed(nullable(idType), "Tenant that owns it."),
});
export type Attributes = ReturnType<typeof attributesFor>;
