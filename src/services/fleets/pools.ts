import * as v from "valibot";
import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { listAll } from "../../api/paging";
import { text } from "../../api/shapes";
import { hasId } from "../../engine";

const item = v.object({ id: text });

/** A pool is only read through its load balancer, which a group does not name. */
export async function verifyPools(wanted: readonly string[], api: Api): Promise<string | undefined> {
  const balancers = await listAll(api, { path: "/load-balancers", key: "loadBalancers", item });
  const pools = await Promise.all(
    balancers.map(({ id }) => listAll(api, { path: path`/load-balancers/${id}/pools`, key: "pools", item })),
  );
  const ids = pools.flat().map(({ id }) => id);
  const missing = wanted.find((id) => !hasId(ids, id));
  return missing === undefined ? undefined : `There is no pool ${JSON.stringify(missing)}.`;
}
