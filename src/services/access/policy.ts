import * as v from "valibot";
import {
  computed,
  entity,
  findOrRefuseHomeTenant,
  identifier,
  idType,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  parseJson,
  required,
  strictTags,
  string,
  timestamps,
  type Verb,
} from "../../engine";
import { checkDocument, documentType } from "./document-text";

const NOUN = "IAM policy";
const POLICIES = "/iam/policies";

export const LOGIN_NOTE =
  "Only a signed-in user may write or attach a policy: the platform refuses an API key. Run `fm auth login`, and leave `api_key` and `FROSTMOLN_API_KEY` unset.";

export const loginAdvice = (verb: Verb | "read" | "list") => ({
  "HTTP 403": verb !== "read" && verb !== "list" && LOGIN_NOTE.replaceAll("`", '"'),
});

/** A policy without a document gives an empty text, which shows as drift. */
const DocumentText = v.pipe(
  v.object({ document: v.optional(v.unknown()) }),
  v.transform(({ document }) => (document == null ? "" : JSON.stringify(document).normalize())),
);

const Rule = v.object({ access: v.string(), operations: v.array(v.string()), targets: v.array(v.string()) });
const OneDocument = v.object({ schemaVersion: v.string(), rules: v.array(Rule) });
const Document = v.union([OneDocument, v.array(OneDocument)]);
const DOCUMENT_RULE = "It needs schemaVersion and rules, and each rule needs access, operations and targets.";

export const policy = entity({
  noun: NOUN,
  doc: "An IAM policy: rules that allow or deny operations. They take effect once a `frostmoln_iam_policy_attachment` attaches the policy.",
  notes: `${LOGIN_NOTE}

The platform reformats the document, so the provider compares it by meaning. These differences plan no change: layout; the order of keys, operations, targets and addresses; the spelling of an address; an empty \`name\` or \`constraints\`; and a UUID in place of its public ID.`,
  path: POLICIES,
  list: { use: "search" },
  updateMethod: "PATCH",
  tags: strictTags,
  attributes: {
    id: identifier("ID of the policy."),
    name: required(string, "Name of the policy.", { check: notEmpty }),
    description: optional(string, "What the policy is for."),
    document: required(
      documentType,
      "The rules as JSON. Use the `json` of the data source `frostmoln_iam_policy_document`.",
      {
        check: checkDocument,
        references: async (text) => (v.is(Document, parseJson(text)) ? undefined : DOCUMENT_RULE),
        send: parseJson,
        read: DocumentText,
      },
    ),
    version: computed(number, "Version number, which increases with each change, unless only tags change.", {
      changesWith: ["name", "description", "document"],
    }),
    tenant_id: computed(nullable(idType), "ID of the tenant."),
    authored_by: computed(nullableString, "Who wrote the policy."),
    ...timestamps,
  },
  advice: (verb) => ({
    ...loginAdvice(verb),
    "HTTP 409": verb === "delete" && "Detach the policy from every key, binding and group first.",
  }),
  find: findOrRefuseHomeTenant(NOUN, POLICIES),
});
