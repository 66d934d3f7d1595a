import * as v from "valibot";
import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { textOrNull } from "../../api/shapes";
import { canonicalCidr, isWithin } from "../../engine/addresses";

export const Network = v.object({ vpcId: textOrNull, cidrBlock: textOrNull });

/** False if either is not known. */
export function liesOutside(address: unknown, cidr: string | null | undefined): boolean {
  if (typeof address !== "string" || !cidr) return false;
  const [host, range] = [`${address}/${address.includes(":") ? 128 : 32}`, cidr].map(canonicalCidr);
  return host !== undefined && range !== undefined && !isWithin(host, range);
}

export async function verifyPlacement(
  { vpc_id, subnet_id, vip_address }: Record<"vpc_id" | "subnet_id" | "vip_address", unknown>,
  api: Api,
) {
  const subnet = typeof subnet_id === "string" && (await api.find(path`/subnets/${subnet_id}`, Network));
  if (!subnet) return undefined;
  if (typeof vpc_id === "string" && subnet.vpcId && !sameId(subnet.vpcId, vpc_id)) {
    const detail = `The subnet ${subnet_id} is in ${subnet.vpcId}. Set vpc_id to that, or choose another subnet.`;
    return { summary: "The subnet is in another VPC", detail, at: "subnet_id" } as const;
  }
  if (!liesOutside(vip_address, subnet.cidrBlock)) return undefined;
  const detail = `Choose an address in ${subnet.cidrBlock}, or leave vip_address out.`;
  return { summary: "The address is outside the subnet", detail, at: "vip_address" } as const;
}
