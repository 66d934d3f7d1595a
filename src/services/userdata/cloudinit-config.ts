import {
  blocks,
  bool,
  computed,
  dataSource,
  defaulted,
  optional,
  optionalComputed,
  required,
  string,
} from "../../framework";
import { checksumId, publish } from "./rendering";

const BOUNDARY = /^[\w'()+,./:=? -]{0,69}[\w'()+,./:=?-]$/;

const part = {
  content: required(string, "A cloud-config, a script or, with `mime`, anything else that cloud-init reads."),
  content_type: optional(
    string,
    "The MIME type, such as `text/cloud-config` or `text/x-shellscript`. Only needed if the first line of `content` does not show it.",
  ),
  filename: optional(string, "The name under which a script is saved."),
  merge_type: optional(
    string,
    "How this cloud-config is merged into the earlier ones, such as `list(append)+dict(no_replace,recurse_list)+str()`.",
  ),
};

export const cloudinitConfig = dataSource({
  doc: "Builds cloud-init user data from several parts. By default the result is one plain `#cloud-config` document, in which the parts' lists are joined and their scripts are run. It needs no Frostmoln account.",
  attributes: {
    part: blocks(part, "The parts, in order. At least one is required."),
    mime: optionalComputed(
      bool,
      "Whether to write a MIME message instead of one document. The default is true if `boundary` is set, and false otherwise.",
    ),
    boundary: optional(string, "The boundary of the MIME message. The default is `MIMEBOUNDARY`.", {
      check: (text) =>
        BOUNDARY.test(text) ? undefined : "Use 1 to 70 letters, digits and `'()+_,-./:=?`, or spaces before the last.",
    }),
    gzip: defaulted(bool, false, "Whether to compress the result, which also encodes it as base64."),
    base64_encode: optionalComputed(
      bool,
      "Whether to encode the result as base64. The default is the value of `gzip`. A Frostmoln instance does not decode base64.",
    ),
    rendered: computed(string, "The user data.", { sensitive: true }),
    id: checksumId,
  },
  validate({ part, gzip, base64_encode, mime, boundary }, report) {
    if (Array.isArray(part) && part.length === 0)
      report.error("There are no parts", "Add a `part` block with a `content`.");
    if (gzip === true && base64_encode === false) {
      report.error(
        "Gzip needs base64",
        "A Terraform string cannot hold compressed bytes. Remove `base64_encode`, or `gzip`.",
        "base64_encode",
      );
    }
    if (mime === false && typeof boundary === "string") {
      report.error("A boundary needs MIME", "Remove `boundary`, or set `mime = true`.", "boundary");
    }
  },
  async read(input, context) {
    const { buildCloudInit } = await import("../../userdata/build-cloud-init");
    const mime = input.mime ?? input.boundary !== null;
    const base64_encode = input.base64_encode ?? input.gzip;
    const parts = input.part.map(({ content, content_type, filename, merge_type }) => ({
      content,
      contentType: content_type ?? undefined,
      filename: filename ?? undefined,
      mergeType: merge_type ?? undefined,
    }));
    const boundary = mime ? (input.boundary ?? "MIMEBOUNDARY") : undefined;
    const encoding = input.gzip ? "gzip+base64" : base64_encode ? "base64" : undefined;
    return { mime, base64_encode, ...publish(() => buildCloudInit(parts, { boundary, encoding }), context) };
  },
});
