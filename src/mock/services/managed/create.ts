import * as v from "valibot";
import type { CreateContext } from "../../kind/definition";
import { store } from "../../kind/store";
import { later } from "../../platform/later";
import { newRecord, type Stored } from "../../platform/record";
import { invalidInput, optionalText, Refusal, raise, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { addGroup, addPort, ports, securityGroups, subnets, vpcs } from "../network/shared";
import { labelOf, type Managed, speaksOldNames } from "./instance";
import { settings } from "./settings";

export function instanceStore<T extends Managed>(options: { noun: string; prefix: string; resourceType: string }) {
  const instances = store<T>(options);
  instances.onRemove((tenant, { port, group }) => {
    ports.remove(tenant, port);
    if (group) securityGroups.remove(tenant, group);
  });
  return instances;
}

/** What one collection offers. A seed takes the first of whatever it leaves out. */
export interface Offer {
  /** By type. */
  versions: Record<string, string[]>;
  flavors: string[];
  /** What a request may leave out. */
  defaults?: { type?: string; version?: string };
  /** Each instance gets a security group that belongs to the platform. */
  ownsGroup?: boolean;
  /** The code of the refusal to require TLS where there is none. */
  noTlsCode?: string;
}

export const instanceFields = {
  name: requiredText,
  type: optionalText,
  typeVersion: optionalText,
  engine: optionalText,
  engineVersion: optionalText,
  flavorId: optionalText,
  vpcId: optionalText,
  subnetId: optionalText,
  requireTls: v.nullish(v.boolean()),
  tags: optionalTags,
};
type Input = Pick<v.InferOutput<v.ObjectSchema<typeof instanceFields, undefined>>, "name"> &
  Partial<v.InferOutput<v.ObjectSchema<typeof instanceFields, undefined>>>;
type Context = Omit<CreateContext<Stored>, "parent">;

const required = (field: string) => raise(invalidInput(`${field} is required`));

function chosen(offer: Offer, input: Input, { tenant, call }: Context) {
  function pick(field: string, given: string | undefined, offered: string[]): string {
    const value = given ?? (call ? undefined : offered[0]) ?? required(field);
    return offered.includes(value) ? value : raise(invalidInput(`${field} ${value} is not one of ${offered}`));
  }
  const old = speaksOldNames(tenant) ? input : undefined;
  const type = pick("type", input.type ?? old?.engine ?? offer.defaults?.type, Object.keys(offer.versions));
  const version = input.typeVersion ?? old?.engineVersion ?? offer.defaults?.version;
  return {
    type,
    version: pick("typeVersion", version, offer.versions[type] ?? []),
    flavorId: pick("flavorId", input.flavorId, offer.flavors),
  };
}

function subnetOf({ vpcId, subnetId }: Input, { tenant, call }: Context) {
  if (call && !vpcId) required("vpcId");
  const vpc = vpcId ? vpcs.require(tenant, vpcId, { late: true }) : undefined;
  const [first] = call ? [] : (vpc?.subnets ?? subnets.all(tenant));
  const subnet = subnetId ? subnets.require(tenant, subnetId, { late: true }) : (first ?? required("subnetId"));
  return vpc && subnet.vpc !== vpc ? raise(invalidInput("the subnet is not in that VPC")) : subnet;
}

/** `own` gives the type's own fields. It may refuse, since it runs before the instance takes an address. */
export function newInstance<Own extends object>(
  offer: Offer,
  input: Input,
  context: Context,
  own: (basics: Pick<Managed, "type" | "subnet" | "label">) => Own,
): Omit<Managed, "parent"> & Own {
  const { tenant, tags } = context;
  const { managedTls: tlsEnabled } = settings.of(tenant);
  const choice = chosen(offer, input, context);
  if (input.requireTls && !tlsEnabled) {
    throw new Refusal(400, offer.noTlsCode ?? "REQUIRE_TLS_UNAVAILABLE", "this deployment does not offer TLS");
  }
  const basics = { ...choice, subnet: subnetOf(input, context), label: labelOf(input.name) };
  const fields = own(basics);
  const record = newRecord(tenant, "creating", { name: input.name, tags });
  const port = addPort(tenant, { subnet: basics.subnet });
  const group = offer.ownsGroup
    ? addGroup(tenant, { name: `managed-${record.id}`, managedBy: choice.type, platformMade: true })
    : undefined;
  return { ...record, ...basics, port, group, tlsEnabled, requireTls: input.requireTls ?? tlsEnabled, ...fields };
}

/** For a create's `done`: the status follows the operation, perhaps late. */
export function startUp(record: Stored, tenant: Tenant, then?: () => void): void {
  later(tenant, settings.of(tenant).managedStartLag, () => {
    if (record.gone || record.status !== "creating") return;
    record.status = "running";
    then?.();
  });
}
