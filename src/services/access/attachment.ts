import * as v from "valibot";
import { ApiError, isGone } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { listAll } from "../../api/paging";
import { text } from "../../api/shapes";
import {
  checkId,
  computed,
  identifier,
  idType,
  keyed,
  nullableString,
  oneOf,
  parentId,
  required,
  string,
} from "../../engine";
import { LOGIN_NOTE, loginAdvice, policy } from "./policy";

const ATTACHMENTS = "/iam/policies/{policy_id}/attachments";
const Row = v.looseObject({ attacheeType: text, attacheeId: text });
const checkType = oneOf(["api_key", "workload_identity", "group"]);
const replace = "the policy is detached and attached again";

const ATTACHEES = new Map([
  ["api_key", { noun: "API key", path: "/api-keys" }],
  ["workload_identity", { noun: "workload identity binding", path: "/workload-identity/bindings" }],
]);

const WAY_OUT =
  "Attach another policy first; in a replacement, create_before_destroy does that. To destroy the binding too, take this attachment out of state with terraform state rm: deleting the binding removes it.";

type Attachee = { readonly attachee_type?: string | null; readonly attachee_id?: string | null };

const queryFor = ({ attachee_type, attachee_id }: Attachee) => ({
  attacheeType: attachee_type ?? "",
  attacheeId: attachee_id ?? "",
});

export const attachment = keyed({
  noun: "policy attachment",
  doc: "Gives an API key, a workload identity binding or a group the rights of a policy.",
  notes: `${LOGIN_NOTE}

The platform refuses to detach the last policy of a workload identity binding. ${WAY_OUT.replace(/create_before_destroy|terraform state rm/g, "`$&`")}`,
  key: ["policy_id", "attachee_type", "attachee_id"],
  path: ATTACHMENTS,
  list: { key: "attachments", paging: "cursor", use: "read" },
  createPath: ATTACHMENTS,
  attributes: {
    id: identifier("`{policy_id}/{attachee_type}/{attachee_id}`."),
    policy_id: parentId("frostmoln_iam_policy", "Policy to attach.", replace),
    attachee_type: required(string, "Kind of object that gets the policy: `api_key`, `workload_identity` or `group`.", {
      replace,
      check: checkType,
    }),
    attachee_id: required(
      idType,
      "The `id` of a `frostmoln_api_key` or a `frostmoln_workload_identity_binding`, or the ID of a group.",
      { replace, check: checkId },
    ),
    attached_at: computed(nullableString, "Time when the policy was attached."),
  },
  planDestroy({ attachee_type, attachee_id }, { warn }) {
    if (attachee_type !== "workload_identity") return;
    warn(
      "The platform does not detach a binding's last policy",
      `If this is the only grant of ${attachee_id}, apply will fail, and the attachment will stay. ${WAY_OUT}`,
    );
  },
  async verify({ attachee_type, attachee_id: id }, api) {
    const attachee = id && ATTACHEES.get(attachee_type ?? "");
    const isMissing = attachee && !(await api.find(attachee.path + path`/${id}`, v.unknown()));
    return { attachee_id: isMissing && `There is no ${attachee.noun} ${id}.` };
  },
  advice: (verb) => ({
    BINDING_WOULD_HAVE_NO_GRANT: `It stays attached, and in state. ${WAY_OUT}`,
    ...loginAdvice(verb),
  }),

  async find({ api, known, parse }) {
    const query = queryFor(known);
    // An import is not validated, and a server that ignores the filter would just show no such row.
    const problem = checkType(query.attacheeType);
    if (problem) throw new ApiError(`Its attachee_type is wrong: ${problem}`);
    const id = known.policy_id ?? null;
    const route = { path: `${policy.pathOf({ id })}/attachments`, key: "attachments", item: Row, query };
    const read = () => listAll(api, { ...route, paging: "cursor" });
    const rows = await read().catch(async (error: unknown) => {
      if (!isGone(error)) throw error;
      // This also fails if the policy is in the home tenant.
      return (await policy.find(api, { id })) ? read() : [];
    });
    const row = rows.find((one) => one.attacheeType === query.attacheeType && sameId(one.attacheeId, query.attacheeId));
    return row ? parse(row) : null;
  },
  delete: ({ prior, remove }) => remove({ query: queryFor(prior) }),
});
