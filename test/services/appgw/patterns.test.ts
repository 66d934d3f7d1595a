import { expect, test } from "vitest";
import { denying } from "./set-up";
import { withGateway } from "./world";

const ROUTE = "frostmoln_appgw_route.it";
const LEGAL = ["(?i)^/api", "(?P<id>\\d+)$", "(?s:a.b)", "[(?=]", "\\Q(\\E", "[[:alpha:](]+", "\\\\1", "\\p{Greek}*"];
const ILLEGAL = ["[z-a]", "a{2000}", "a**", "\\p{Nope}", "[[:nope:]]", "\\y", "(a)\\1", "(?<=a)b", "(?=a)", "(a", "*a"];

test("a route is not replaced by one whose pattern is not RE2", async () => {
  const { parts, listener_id, pool_id } = await withGateway();
  const route = (path) =>
    parts({ [ROUTE]: { name: "it", listener_id, backend_pool_id: pool_id, path_match_type: "regex", path } });
  await route("^/first").apply();
  for (const path of LEGAL) expect((await route(path).plan()).actions, path).toEqual({ [ROUTE]: "replace" });
  for (const path of ILLEGAL) expect(await route(path).fails("plan"), path).toContain("does not compile as RE2");
});

test("a WAF pattern that is not RE2 draws a warning", async () => {
  const { parts, policy_id } = await withGateway();
  const plan = (pattern, operator) =>
    parts({
      "frostmoln_appgw_waf_rule.it": {
        policy_id,
        rule_key: "a",
        kind: "builder",
        builder_json: denying("(", operator),
      },
      "frostmoln_appgw_waf_exclusion.it": {
        ...{ policy_id, rule_key: "b", variable: "ARGS", target_tag: "t" },
        path_pattern: pattern,
      },
    }).plan();
  expect((await plan("^/search", "@contains")).warnings).toEqual([]);
  expect((await plan("*.php", "@rx")).warnings.sort()).toEqual([
    expect.stringMatching(/@rx.*RE2/),
    expect.stringMatching(/path_pattern.*RE2/),
  ]);
});
