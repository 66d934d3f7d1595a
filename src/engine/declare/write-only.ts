import { optional, type Report, string, UNKNOWN, type Values, writeOnly } from "../../framework";
import type { BoundSchema } from "./attributes";
import { notEmpty } from "./checks";

/** `NAME_wo`, which is sent in place of `NAME`. */
export const writeOnlyTwin = (of: string) =>
  writeOnly(string, `The same as \`${of}\`, but never stored in a plan or in state. Requires \`${of}_wo_version\`.`, {
    sensitive: true,
    check: notEmpty,
  });

/** `NAME_wo_version`. Give the reason for `replace` if the value can only be sent in a create. */
export const writeOnlyVersion = (of: string, replace?: string) =>
  optional(string, `Change this text to send \`${of}_wo\` again. Plans print it, so never derive it from the secret.`, {
    ...(replace && { replace, replaceIf: () => true }),
  });

export function checkWriteOnlyTwins(schema: BoundSchema, config: Values, report: Report): void {
  // An unknown may still turn out null; it is checked again once it is known.
  const isSet = (name: string) => config[name] !== null && config[name] !== UNKNOWN;
  for (const plain of Object.keys(schema).filter((name) => `${name}_wo` in schema)) {
    const [secret, version] = [`${plain}_wo`, `${plain}_wo_version`];
    if (isSet(plain) && isSet(secret)) {
      report.error(`Both ${plain} and ${secret} are set`, `Keep one. Only ${secret} stays out of state.`);
    }
    if (isSet(secret) && config[version] === null) {
      report.error(
        `${secret} needs ${version}`,
        `Terraform cannot see a write-only value change. Add ${version} = "1", and change it to send a new value.`,
      );
    }
    if (isSet(version) && config[secret] === null) {
      report.error(`${version} needs ${secret}`, `Set ${secret}, or remove ${version}.`, version);
    }
  }
}
