import * as v from "valibot";
import type { Api } from "../../api/api";
import { collection } from "../../api/collection";
import { sameId } from "../../api/ids";
import { listAll } from "../../api/paging";
import { someText, tags, text, textOrNull } from "../../api/shapes";

const Gateway = v.object({
  id: someText,
  vpcId: someText,
  mode: text,
  publicIpId: textOrNull,
  sourceAddress: textOrNull,
  status: textOrNull,
  origin: textOrNull,
  tags,
});
export type Gateway = v.InferOutput<typeof Gateway>;

export const gateways = collection({ path: "/gateways", key: "gateways", item: Gateway });

/** One at most. None is also the answer for a VPC that does not exist. */
export const gatewaysOf = async (api: Api, vpcId: string): Promise<Gateway[]> =>
  (await listAll(api, { ...gateways, query: { vpcId } })).filter((gateway) => sameId(gateway.vpcId, vpcId));

export const gatewayFacts = ({ mode, sourceAddress, status, origin }: Gateway) => ({
  mode,
  source_address: sourceAddress,
  status,
  origin,
});
