import { parameter, providerFunction, string } from "../../framework";

export const ignitionFunction = providerFunction({
  summary: "Renders Butane or a Container Linux Config as Ignition JSON.",
  doc: "Renders Butane or a Container Linux Config as Ignition JSON, like `frostmoln_ct_config`. It stores nothing in state, so it suits `user_data_wo`. It reads no local files, and since a function cannot warn, warnings are errors.",
  parameters: [parameter("content", string, "The YAML document.")],
  variadic: parameter("snippets", string, "More documents of the same format, merged over `content` in order."),
  returns: string,
  async run([content], snippets) {
    const { renderIgnition } = await import("../../userdata/render-ignition");
    return renderIgnition(content, { snippets, strict: true }).text;
  },
});
