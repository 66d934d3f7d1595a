import { keyed, nonZero, notEmpty, optional, required, string, wholeNumber } from "../../engine";
import { atMostBytes, isSet } from "./common";
import { whyNotRe2 } from "./re2";
import { deleteFromDraft } from "./removal-warnings";
import { draftItem, itemAttributes, NEEDS_PUBLICATION } from "./waf-draft";

const text = (most: number, doc: string) =>
  optional(string, doc, { check: (value) => notEmpty(value) ?? atMostBytes(most)(value) });

export const wafExclusion = keyed({
  ...draftItem("exclusions"),
  noun: "WAF exclusion",
  doc: "Stops a managed WAF rule, or all managed rules with a tag, from inspecting one part of a request.",
  notes: NEEDS_PUBLICATION,
  attributes: {
    ...itemAttributes,
    target_secrule_id: optional(nonZero, "ID of the managed rule. Set this or `target_tag`.", {
      field: "targetSecRuleId",
      check: wholeNumber(1),
    }),
    target_tag: text(128, "Tag of the managed rules, such as `attack-sqli`."),
    variable: required(string, "Part of the request to exclude, such as `ARGS`.", { check: notEmpty }),
    selector: text(1024, "Item to exclude within `variable`, such as the name of one argument."),
    path_pattern: text(
      1024,
      "Request paths that the exclusion applies to. The platform most likely reads it as a regular expression. If not set, it applies to all paths.",
    ),
  },
  validate({ target_secrule_id: id, target_tag: tag }, { error }) {
    if ((id === null && tag === null) || (isSet(id) && isSet(tag))) {
      error("An exclusion needs one target", "Set exactly one of target_secrule_id and target_tag.");
    }
  },
  // Only a warning, since the platform does not say that its WAF uses RE2, as its routes do.
  async plan({ planned: { path_pattern }, changed, warn }) {
    const problem = changed("path_pattern") && typeof path_pattern === "string" && (await whyNotRe2(path_pattern));
    if (problem) warn("The platform will probably refuse this path_pattern", problem, "path_pattern");
  },
  delete: deleteFromDraft("WAF exclusion"),
});
