import * as v from "valibot";
import type { Wire } from "../../http/call";
import { list } from "../../http/list";
import { kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { inUse, invalid, notRouted, optionalText, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { DEFAULT_IMAGE_ID, FLAVORS, images } from "../compute/shared";
import { securityGroups, vpcs } from "../network/shared";
import { anyTags, groups, replaced, type Template, templates, uuidOf } from "./records";
import { settings } from "./settings";

const specSchema = v.object({
  flavorId: optionalText,
  imageId: optionalText,
  vpcId: optionalText,
  sshKeyIds: v.nullish(v.array(requiredText)),
  securityGroupIds: v.nullish(v.array(requiredText)),
  userData: v.nullish(v.string()),
  metadata: optionalTags,
});

const BLANK = { flavorId: "", imageId: "", vpcId: "", sshKeyIds: [], securityGroupIds: [], userData: "", metadata: {} };

function merged(tenant: Tenant, old: Template["spec"], input: v.InferOutput<typeof specSchema>): Template["spec"] {
  const { flavorId = old.flavorId, imageId, vpcId } = input;
  if (!FLAVORS.some(({ id }) => id === flavorId)) throw invalid("flavorId", `flavor ${flavorId} not found`);
  const groupIds = input.securityGroupIds?.map((id) => uuidOf(securityGroups, tenant, "securityGroupIds", id));
  return {
    flavorId,
    imageId: imageId ? uuidOf(images, tenant, "imageId", imageId) : old.imageId,
    vpcId: vpcId ? uuidOf(vpcs, tenant, "vpcId", vpcId) : old.vpcId,
    sshKeyIds: replaced(tenant, old.sshKeyIds, input.sshKeyIds),
    securityGroupIds: replaced(tenant, old.securityGroupIds, groupIds),
    userData: input.userData ?? old.userData,
    metadata: replaced(tenant, old.metadata, input.metadata),
  };
}

const templateWire: Wire<Template> = (template, spell) =>
  omitEmpty({
    id: templates.spell(spell, template),
    name: template.name,
    ...template.spec,
    imageId: spell("img", template.spec.imageId),
    vpcId: spell("vpc", template.spec.vpcId),
    securityGroupIds: template.spec.securityGroupIds.map((id) => spell("sg", id)),
    tags: shownTags(template),
    createdAt: template.createdAt,
    updatedAt: template.updatedAt,
  });

export const templateKind = kind(templates, {
  name: "launchTemplates",
  path: "/launch-templates",
  wire: templateWire,
  tagRules: anyTags,
  create: {
    body: v.object({
      ...specSchema.entries,
      name: requiredText,
      flavorId: requiredText,
      imageId: requiredText,
      vpcId: requiredText,
      tags: optionalTags,
    }),
    make: (input, { tenant, tags }) => ({
      spec: merged(tenant, BLANK, input),
      ...newRecord(tenant, "active", { name: input.name, tags }),
    }),
  },
  update: {
    method: "PATCH",
    body: v.object({ ...specSchema.entries, name: v.nullish(requiredText), tags: optionalTags }),
    apply(template, input, { tenant }) {
      template.spec = merged(tenant, template.spec, input);
    },
  },
  delete: {
    check({ id }, { tenant }) {
      const user = groups.all(tenant).find(({ spec }) => spec.launchTemplateId === id);
      if (user) throw inUse(`the scale group ${user.name} uses this template`);
    },
  },
  routes: {
    "GET /launch-templates": (call) => {
      const key = settings.of(call.tenant).launchTemplateList;
      if (key === "notRouted") throw notRouted();
      return list(call, templates.all(call.tenant), templateWire, { key });
    },
  },
  control: {
    seedDefaults: { name: "seeded", flavorId: "gp1.small", imageId: DEFAULT_IMAGE_ID },
    sharedFields: ["name", "createdAt", "tags"],
    patch: {
      body: specSchema,
      apply(template, input, tenant) {
        template.spec = merged(tenant, template.spec, input);
      },
    },
  },
});
