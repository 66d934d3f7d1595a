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
  doc: "Rules that allow or deny operations. They take effect once the policy is attached.",
  notes: `${LOGIN_NOTE}

The platform rewrites a document. Layout, the order of keys, operations, targets and addresses, the spelling of an address, an empty \`name\` or \`constraints\`, and a UUID against its public ID make no difference, and plan no change.`,
  path: POLICIES,
  list: { use: "search" },
  updateMethod: "PATCH",
  tags: strictTags,
  attributes: {
    id: identifier("ID of the policy."),
    name: required(string, "Name of the policy.", { check: notEmpty }),
    description: optional(string, "What the policy is for."),
    document: required(documentType, "The rules in JSON, as `frostmoln_iam_policy_document` writes them.", {
      check: checkDocument,
      references: async (text) => (v.is(Document, parseJson(text)) ? undefined : DOCUMENT_RULE),
      send: parseJson,
      read: DocumentText,
    }),
    version: computed(number, "Rises with each change, except one of tags alone.", {
      changesWith: ["name", "description", "document"],
    }),
    tenant_id: computed(nullable(idType), "ID of the tenant."),
    authored_by: computed(nullableString, "Who wrote it."),
    ...timestamps,
  },
  advice: (verb) => ({
    ...loginAdvice(verb),
    "HTTP 409": verb === "delete" && "Detach the policy from every key, binding and group first.",
  }),
  find: findOrRefuseHomeTenant(NOUN, POLICIES),
});
