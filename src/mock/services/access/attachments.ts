import * as v from "valibot";
import type { Call } from "../../http/call";
import { write } from "../../http/write";
import { alsoInHomeTenant, kind } from "../../kind/kind";
import { parentIn } from "../../kind/locate";
import { type Store, store } from "../../kind/store";
import { deleteWork } from "../../kind/writes";
import { newRecord, type Stored } from "../../platform/record";
import { conflict, parse, raise, requiredText } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { type Binding, bindings, wouldHaveNoGrant } from "../kubernetes/shared";
import { apiKeys } from "./api-keys";
import { type Policy, policies, requireLoginToWrite } from "./policies";
import { settings } from "./settings";

const PATH = "/iam/policies/:policy/attachments";
const attacheeSchema = v.object({
  attacheeType: v.picklist(["api_key", "workload_identity", "group"]),
  attacheeId: requiredText,
});
type Attachee = v.InferOutput<typeof attacheeSchema>;

interface Attachment extends Stored, Attachee {
  parent: Policy;
  binding?: Binding;
}

const groups = store<Stored>({ noun: "group", prefix: "grp" });
const attachments = store<Attachment>({ noun: "attachment", parent: policies });

const ATTACHEES: Record<Attachee["attacheeType"], Store<Stored>> = {
  api_key: apiKeys,
  workload_identity: bindings,
  group: groups,
};

const isTo = (tenant: Tenant, attachment: Attachment, type = "", id = "") =>
  attachment.attacheeType === type && ATTACHEES[attachment.attacheeType].find(tenant, id)?.id === attachment.attacheeId;

const findAttachment = (tenant: Tenant, policy: Policy, { attacheeType, attacheeId }: Attachee) =>
  attachments.all(tenant, policy).find((each) => isTo(tenant, each, attacheeType, attacheeId));

for (const attachees of Object.values(ATTACHEES)) {
  attachees.onRemove((tenant, { id }) => {
    for (const each of attachments.all(tenant)) if (each.attacheeId === id) attachments.remove(tenant, each);
  });
}
attachments.onRemove((_tenant, attachment) => attachment.binding?.attachments.delete(attachment));
policies.beforeDelete((tenant, policy) => {
  if (attachments.all(tenant, policy).length > 0) throw conflict("the policy is still attached");
});

function detach(call: Call) {
  const found = findAttachment(call.tenant, parentIn(attachments, call), parse(attacheeSchema, call.query));
  const attachment = found ?? raise(attachments.missing(""));
  const { binding } = attachment;
  if (binding?.scopes.length === 0 && binding.attachments.size === 1) throw wouldHaveNoGrant();
  return write(call, deleteWork(attachments, {}, attachment, call), {});
}

function listed(call: Call): Attachment[] {
  const { tenant, query } = call;
  const all = attachments.all(tenant, parentIn(attachments, call));
  if (!query.attacheeType || settings.of(tenant).attachmentFilterIgnored) return all;
  return all.filter((each) => isTo(tenant, each, query.attacheeType, query.attacheeId ?? each.attacheeId));
}

export const attachmentKind = alsoInHomeTenant(
  kind(attachments, {
    name: "iamPolicyAttachments",
    path: PATH,
    wire: ({ parent, attacheeType, attacheeId, createdAt }, spell) => ({
      policyId: policies.spell(spell, parent),
      attacheeType,
      attacheeId: spell(ATTACHEES[attacheeType].type.prefix, attacheeId),
      attachedAt: createdAt,
    }),
    guard: requireLoginToWrite,
    create: {
      body: attacheeSchema,
      existing: (input, { tenant, parent }) => findAttachment(tenant, parent, input),
      make({ attacheeType, attacheeId }, { tenant, parent }) {
        const { id } = ATTACHEES[attacheeType].require(tenant, attacheeId);
        const binding = attacheeType === "workload_identity" ? bindings.find(tenant, id) : undefined;
        const attachment = { ...newRecord(tenant, "active"), parent, attacheeType, attacheeId: id, binding };
        binding?.attachments.add(attachment);
        return attachment;
      },
      reply: () => undefined,
    },
    get: false,
    list: { key: "attachments", paging: "cursor", totalKey: null, rows: listed },
    routes: { [`DELETE ${PATH}`]: detach },
    control: { parentField: "policyId", sharedFields: ["createdAt"] },
  }),
);

/** Terraform does not manage groups, so only the control routes make them. */
export const groupKind = kind(groups, {
  name: "iamGroups",
  path: "/iam/groups",
  wire: (group, spell) => ({ id: groups.spell(spell, group), name: group.name }),
  create: {
    seedOnly: true,
    body: v.object({ name: requiredText }),
    make: ({ name }, { tenant }) => newRecord(tenant, "active", { name }),
  },
  get: false,
  control: { seedDefaults: { name: "seeded" }, sharedFields: ["name"] },
});
