import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { write } from "../../http/write";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { updateWork } from "../../kind/writes";
import { newRecord } from "../../platform/record";
import { invalid, optionalText, parse, requiredText, wholeNumber } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import { pools } from "../balancers/shared";
import { subnets } from "../network/shared";
import { liveMembers, scale } from "./members";
import { anyTags, type Group, groups, replaced, templates, uuidOf } from "./records";
import { settings } from "./settings";

const size = wholeNumber(0, 1000);
const ids = v.array(requiredText);

const specSchema = v.object({
  launchTemplateId: optionalText,
  minSize: v.nullish(size),
  maxSize: v.nullish(size),
  desiredCapacity: v.nullish(size),
  subnetIds: v.nullish(ids),
  loadBalancerPoolIds: v.nullish(ids),
  healthCheckType: optionalText,
  healthCheckGracePeriod: v.nullish(count),
  cooldownSeconds: v.nullish(count),
  warmupSeconds: v.nullish(count),
  terminationPolicy: optionalText,
});
const updateSchema = v.object({ ...specSchema.entries, name: v.nullish(requiredText), tags: optionalTags });
type SpecInput = v.InferOutput<typeof specSchema>;

function merged(tenant: Tenant, old: Partial<Group["spec"]>, input: SpecInput): Group["spec"] {
  const poolIds = input.loadBalancerPoolIds?.map((id) => uuidOf(pools, tenant, "loadBalancerPoolIds", id));
  const templateId = input.launchTemplateId ?? old.launchTemplateId ?? "";
  const spec = {
    launchTemplateId: uuidOf(templates, tenant, "launchTemplateId", templateId),
    minSize: input.minSize ?? old.minSize ?? 0,
    maxSize: input.maxSize ?? old.maxSize ?? 0,
    desiredCapacity: input.desiredCapacity ?? old.desiredCapacity ?? 0,
    subnetIds: input.subnetIds?.map((id) => uuidOf(subnets, tenant, "subnetIds", id)) ?? old.subnetIds ?? [],
    loadBalancerPoolIds: replaced(tenant, old.loadBalancerPoolIds ?? [], poolIds),
    healthCheckType: input.healthCheckType ?? old.healthCheckType ?? "instance",
    healthCheckGracePeriod: input.healthCheckGracePeriod ?? old.healthCheckGracePeriod ?? 300,
    cooldownSeconds: input.cooldownSeconds ?? old.cooldownSeconds ?? 300,
    warmupSeconds: input.warmupSeconds ?? old.warmupSeconds ?? 0,
    terminationPolicy: input.terminationPolicy ?? old.terminationPolicy ?? "oldest_first",
  };
  if (spec.subnetIds.length === 0) throw invalid("subnetIds", "needs at least one subnet");
  if (spec.minSize > spec.desiredCapacity || spec.desiredCapacity > spec.maxSize) {
    throw invalid("desiredCapacity", "must be from minSize to maxSize");
  }
  return spec;
}

function edit(group: Group, input: SpecInput, tenant: Tenant): void {
  group.spec = merged(tenant, group.spec, input);
  scale(tenant, group);
}

const groupWire: Wire<Group> = (group, spell) => {
  const { spec } = group;
  return omitEmpty({
    id: groups.spell(spell, group),
    name: group.name,
    ...spec,
    launchTemplateId: spell("lt", spec.launchTemplateId),
    subnetIds: spec.subnetIds.map((id) => spell("sub", id)),
    loadBalancerPoolIds: spec.loadBalancerPoolIds.map((id) => spell("lbp", id)),
    healthCheckGracePeriod: spec.healthCheckGracePeriod || undefined,
    cooldownSeconds: spec.cooldownSeconds || undefined,
    warmupSeconds: spec.warmupSeconds || undefined,
    currentSize: group.currentSize ?? liveMembers(group).length,
    // A broken group goes on saying so while it is deleted.
    status: group.status === "error" ? "error" : shownStatus(group),
    tags: shownTags(group),
    createdAt: group.createdAt,
    updatedAt: group.updatedAt,
  });
};

function patch(call: Call) {
  const { tenant } = call;
  const group = target(groups, call);
  const input = parse(updateSchema, call.body);
  const work = updateWork(
    groups,
    {
      tagRules: anyTags,
      update: {
        method: "PATCH",
        body: updateSchema,
        busy: ["updating"],
        check: () => merged(tenant, group.spec, input),
        apply: () => edit(group, input, tenant),
      },
    },
    group,
    input,
    call,
  );
  const mode = ({ atOnce: "sync", late: "status", operation: "operation" } as const)[
    settings.of(tenant).scaleGroupPatch
  ];
  return write(call, work, {
    mode,
    reply: () => ({ scaleGroupId: groups.spell(call.spell, group), status: "updating" }),
  });
}

export const groupKind = kind(groups, {
  name: "scaleGroups",
  path: "/scale-groups",
  wire: groupWire,
  tagRules: anyTags,
  create: {
    mode: "operation",
    body: v.object({
      ...updateSchema.entries,
      name: requiredText,
      launchTemplateId: requiredText,
      minSize: size,
      maxSize: size,
      desiredCapacity: size,
    }),
    make: (input, { tenant, tags }) => ({
      spec: merged(tenant, {}, input),
      ...newRecord(tenant, "creating", { name: input.name, tags }),
      members: [],
    }),
    done(group, tenant) {
      if (group.status === "creating") group.status = settings.of(tenant).scaleGroupStatus;
      const refusal = scale(tenant, group);
      if (refusal) throw refusal;
    },
  },
  list: { key: "data" },
  delete: { mode: "status", status: 202, busy: ["deleting"] },
  routes: { "PATCH /scale-groups/:id": patch },
  control: {
    hidden: (group, spell) => ({ instanceIds: liveMembers(group).map(({ id }) => spell("ins", id)) }),
    seedDefaults: { name: "seeded", minSize: 0, maxSize: 1, desiredCapacity: 0 },
    patch: {
      body: v.object({ ...specSchema.entries, currentSize: v.optional(count) }),
      apply(group, input, tenant) {
        edit(group, input, tenant);
        group.currentSize = input.currentSize ?? group.currentSize;
      },
    },
  },
});
