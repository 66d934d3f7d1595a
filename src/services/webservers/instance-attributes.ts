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

const fixedPhp = "the platform sets up PHP only when it creates the instance";

export const attributesFor = (exampleVersion: string) => ({
  ...managedAttributes,
  version: required(versionType, `Version of the web server, such as \`${exampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
  }),
  flavor_id: required(string, "Size of the server, such as `web.co1.small`.", fixedFlavor),
  storage_gb: required(number, "Storage for the site, in GB.", { check: wholeNumber(1), references: NO_CATALOG }),
  size_bytes: allocatedBytes("storage_gb"),
  php_enabled: optionalComputed(bool, "Whether the server runs PHP.", { replace: fixedPhp, absent: false }),
  php_version: optionalComputed(
    nullable(versionType),
    "Version of PHP, such as `8.3`. If not set, the platform chooses.",
    { references: NO_CATALOG, replace: fixedPhp },
  ),
  config: optionalComputed(
    nullable(mapOf(string)),
    "Settings of the web server, such as `gzip`, `indexFiles`, `clientMaxBodySize`, `securityHeaders` and `spaFallback`. `{}` resets them. If not set, the current settings are kept.",
    { send: "typeConfig", read: ["typeConfig", "engineConfig"], references: NO_CATALOG },
  ),
  public: optionalComputed(bool, "Whether the server has a public IP address."),
  public_ip: computed(nullableString, "Public IP address, if `public` is `true`.", { changesWith: ["public"] }),
  tls_enabled: optionalComputed(bool, "Whether the server serves HTTPS. The platform decides this, so do not set it.", {
    send: false,
    unchangeable: "the platform decides it, so it is best to remove tls_enabled",
  }),
  security_group_id: computed(
    nullable(idType),
    "ID of the security group that the platform manages for the server. It opens ports 80 and 443.",
  ),
  tenant_id: computed(nullable(idType), "ID of the tenant that owns the instance."),
});
export type Attributes = ReturnType<typeof attributesFor>;
