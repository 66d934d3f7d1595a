import { type Report, UNKNOWN } from "../../framework";

/** Requires a write-only argument and its version to be set together. */
export function validateVersioned(
  name: string,
  value: unknown,
  version: unknown,
  report: Pick<Report<never>, "error">,
) {
  if (value === UNKNOWN || version === UNKNOWN || (value === null) === (version === null)) return;
  report.error(
    `${name} and ${name}_version go together`,
    `Terraform cannot see a change of ${name}, so a new ${name}_version is what sends it again. Set both.`,
  );
}
