import { bool, computed, dataSource, defaulted, listOf, nullable, optional, required, string } from "../../framework";
import { ignitionVersions } from "../../userdata/ignition/versions";
import { checksumId, publish } from "./rendering";

const knownVersion = (text: string | null) => ignitionVersions.find((version) => version === text);

export const ctConfig = dataSource({
  doc: "Renders Butane or a Container Linux Config as Ignition JSON, in place of `ct_config` from poseidon/ct. It needs no Frostmoln account.",
  attributes: {
    content: required(
      string,
      "The YAML document: Butane if it has a `variant` (`flatcar` or `fcos`), else a Container Linux Config.",
    ),
    snippets: optional(listOf(nullable(string)), "More documents of the same format, merged over `content` in order."),
    strict: defaulted(bool, false, "Whether warnings are errors."),
    pretty_print: defaulted(bool, false, "Whether the JSON is indented."),
    files_dir: optional(string, "The directory that `local` paths are relative to."),
    ignition_version: optional(
      string,
      "The Ignition version to write, from `3.0.0` to `3.6.0`. The default is 3.4.0, but 3.5.0 for fcos 1.6.0 and 3.6.0 for fcos 1.7.0. A Container Linux Config always gives `2.3.0`.",
      { check: (text) => (knownVersion(text) ? undefined : `Use one of ${ignitionVersions.join(", ")}.`) },
    ),
    rendered: computed(string, "The Ignition JSON.", { sensitive: true }),
    id: checksumId,
  },
  async read(input, context) {
    const { renderIgnition } = await import("../../userdata/render-ignition");
    const options = {
      snippets: input.snippets?.map((snippet) => snippet ?? ""),
      strict: input.strict,
      pretty: input.pretty_print,
      filesDir: input.files_dir ?? undefined,
      version: knownVersion(input.ignition_version),
    };
    return publish(() => renderIgnition(input.content, options), context);
  },
});
