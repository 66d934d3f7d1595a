// With another tenant's key every object looks gone, and a name leads to that tenant's object. So state knows its tenant.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { sameId } from "../../api/ids";
import { Failure, type PrivateState, slot, type Values } from "../../framework";
import { textIn } from "../codec/fields";
import type { ResourceType } from "../declare/object-type";
import { labelOf } from "./explain";

const recordedTenant = slot("tenant_v1", v.string());

/** What belongs to an organization is the same from each of its tenants. */
const isInTenant = ({ path }: ResourceType) => !path?.startsWith("/v1/organizations/");

export function recordTenant(type: ResourceType, privateState: PrivateState, api: Api): void {
  if (isInTenant(type)) privateState.set(recordedTenant, api.connection.tenantId);
}

/** Older state has no record, but may have a `tenant_id`. What a tenant has just one of has the tenant's ID as its own. */
export function requireSameTenant(type: ResourceType, stored: Values, privateState: PrivateState, api: Api): void {
  const isOnlyOne = type.key?.length === 0;
  const tenant = privateState.get(recordedTenant) ?? textIn(stored, isOnlyOne ? "id" : "tenant_id");
  const { tenantId, credential } = api.connection;
  if (!tenant || sameId(tenant, tenantId)) return;
  throw new Failure(
    `The ${labelOf(type, stored)} belongs to another tenant`,
    `It is in tenant ${tenant}, but the provider works in tenant ${tenantId}, with the ${credential}. Nothing was changed.\n\nUse a credential or a tenant_id for ${tenant}. To leave the ${type.noun} there and start again in ${tenantId}, remove it from state with terraform state rm.`,
  );
}
