import { crc32 } from "node:zlib";
import { computed, type Report, string } from "../../framework";
import { describeProblem, headline, type Problem, type Rendering, UserDataError } from "../../userdata/problem";

export const checksumId = computed(string, "The CRC-32 of `rendered`, in decimal.");

/**
 * Turns a rendering's problems into diagnostics, and its text into a data source's results. The diagnostics have no
 * path, because Terraform would print the whole document, which may hold secrets.
 */
export function publish(
  render: () => Rendering,
  report: Pick<Report<never>, "error" | "warn">,
): { rendered: string; id: string } {
  const tell = (severity: "error" | "warn", problems: readonly Problem[]) => {
    for (const problem of problems) report[severity](headline(problem), describeProblem(problem));
  };
  try {
    const { text, warnings } = render();
    tell("warn", warnings);
    // Terraform stores the text in this form.
    const rendered = text.normalize("NFC");
    return { rendered, id: String(crc32(rendered)) };
  } catch (error) {
    if (!(error instanceof UserDataError)) throw error;
    tell("error", error.problems);
    return { rendered: "", id: "" };
  }
}
