import * as v from "valibot";
import { path } from "../../api/endpoint";
import { many, text } from "../../api/shapes";
import {
  listOf,
  nonZero,
  notEmpty,
  object,
  oneOf,
  optional,
  required,
  setOf,
  setting,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";
import { bucketName, checkRuleCount, findConfiguration, HasRows } from "./configuration";

const Origins = v.object({ rules: many(v.object({ allowedOrigins: many(text) })) });
const WRITES = ["PUT", "POST", "DELETE"];

const rule = object({
  id: optional(string, "Name of the rule.", { check: notEmpty }),
  allowed_origins: required(
    setOf(string),
    "Origins that may send requests, such as `https://app.example.com`, or `*` for all.",
    { check: notEmpty },
  ),
  allowed_methods: required(
    setOf(string),
    "Methods that they may use: any of `GET`, `HEAD`, `PUT`, `POST` and `DELETE`.",
    {
      check: (methods) => notEmpty(methods) ?? methods.map(oneOf(["GET", "HEAD", ...WRITES])).find(Boolean),
    },
  ),
  allowed_headers: optional(setOf(string), "Headers that a request may have.", { check: notEmpty }),
  expose_headers: optional(setOf(string), "Response headers that a script may read.", { check: notEmpty }),
  max_age_seconds: optional(nonZero, "How long a browser may cache the response to a preflight request, in seconds.", {
    check: wholeNumber(1),
  }),
});

export const cors = setting({
  noun: "CORS configuration",
  doc: "All of a bucket's CORS rules, which control how scripts on other sites may access it.",
  notes:
    "A new bucket has one rule, for the Frostmoln portal. This resource overwrites that rule, and a destroy does not restore it. To keep using the bucket's objects in the portal, allow the portal's origin here.",
  key: ["bucket"],
  nameAttribute: "bucket",
  path: "/buckets/{bucket}/cors",
  attributes: {
    bucket: bucketName,
    rules: required(listOf(rule), "The CORS rules, from 1 to 100.", { check: checkRuleCount(100) }),
  },
  async plan({ prior, planned: { bucket, rules }, changed, ask, warn }) {
    if (rules === UNKNOWN || !(changed("rules") || changed("bucket"))) return;
    const origins = rules.flatMap((one) => (one === UNKNOWN ? one : one.allowed_origins));
    for (const [index, one] of rules.entries()) {
      if (one === UNKNOWN || one.allowed_origins === UNKNOWN || one.allowed_methods === UNKNOWN) continue;
      const writes = one.allowed_methods.filter((method) => method !== UNKNOWN && WRITES.includes(method));
      if (!one.allowed_origins.includes("*") || writes.length === 0) continue;
      const detail = `It allows ${writes.join(", ")} from the origin *. Name the origins that need to write.`;
      warn("A CORS rule lets any site send writes", detail, ["rules", index]);
    }

    if (bucket === UNKNOWN || origins.includes(UNKNOWN) || origins.includes("*")) return;
    const current =
      prior?.bucket === bucket
        ? prior.rules.flatMap((one) => one.allowed_origins)
        : await ask(async (api) =>
            (await api.get(path`/buckets/${bucket}/cors`, Origins)).rules.flatMap((one) => one.allowedOrigins),
          );
    const dropped = [...new Set(current)].filter((origin) => !origins.includes(origin));
    if (dropped.length === 0) return;
    warn(
      `Some origins lose their access to the bucket "${bucket}"`,
      `The new rules do not name ${dropped.join(", ")}. If one is the Frostmoln portal's, the portal can no longer work with the bucket's objects. Add those that you need to allowed_origins.`,
      "rules",
    );
  },
  extra: HasRows,
  async verify({ rules = [] }) {
    const lists = rules.flatMap((one) =>
      one === UNKNOWN ? [] : [one.allowed_origins, one.allowed_headers, one.expose_headers],
    );
    return { rules: lists.flat().includes("") && "An origin or a header is empty." };
  },
  find: findConfiguration,
});
