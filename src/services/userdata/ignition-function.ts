import { parameter, providerFunction, string } from "../../framework";

export const ignitionFunction = providerFunction({
  summary: "Renders Butane or a Container Linux Config as Ignition JSON.",
  doc: "Does what `frostmoln_ct_config` does and stores nothing, so it suits `user_data_wo`. A function cannot warn, so warnings are errors, and it reads no local files.",
  parameters: [parameter("content", string, "The YAML document.")],
  variadic: parameter("snippets", string, "More documents of the same format, merged over `content` in order."),
  returns: string,
  async run([content], snippets) {
    const { renderIgnition } = await import("../../userdata/render-ignition");
    return renderIgnition(content, { snippets, strict: true }).text;
  },
});
