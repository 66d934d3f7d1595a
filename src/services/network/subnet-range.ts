import type { Api } from "../../api/api";
import { isWithin } from "../../engine/addresses";
import { vpc } from "./vpc";

/** The platform refuses a subnet that lies outside its VPC. */
export async function verifyRange({ vpc_id, cidr }: { vpc_id: string | symbol; cidr: string | symbol }, api: Api) {
  if (typeof vpc_id !== "string" || typeof cidr !== "string") return undefined;
  const parent = await vpc.find(api, { id: vpc_id });
  if (!parent) return { summary: "The platform would refuse vpc_id", detail: `There is no VPC ${vpc_id}.` };
  const range = parent.shown.cidr;
  if (!range || isWithin(cidr, range)) return undefined;
  return { summary: "The platform would refuse cidr", detail: `${cidr} is not within the VPC's range, ${range}.` };
}
