import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, isGone } from "../../api/api-error";
import { many, text } from "../../api/shapes";
import { vpcs } from "./vpc";

const Routes = v.object({ routes: many(v.object({ destination: text, nextHop: text })) });

export const routesPath = (vpcId: string | null) => `${vpcs.pathOf(vpcId ?? "")}/routes`;

/** Null if the VPC is gone. */
export function findRoutes(api: Api, vpcId: string | null) {
  return api.get(routesPath(vpcId), Routes).then(
    ({ routes }) => routes,
    (error: unknown) => nullIfVpcIsGone(api, vpcId, error),
  );
}

/** A 404 on the routes may also mean that the VPC has no router, or that routing is off. Only the VPC's own counts. */
export async function nullIfVpcIsGone(api: Api, vpcId: string | null, error: unknown): Promise<null> {
  if (!(error instanceof ApiError) || !isGone(error)) throw error;
  if ((await vpcs.find(api, vpcId ?? "")) === null) return null;
  throw error.with("The VPC exists, so it has no router or routing is switched off.", { shape: "other" });
}
