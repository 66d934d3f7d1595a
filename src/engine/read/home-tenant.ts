// The vendor's v0.36.2 made API keys, policies and bindings in the caller's home tenant, whatever tenant_id said.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { textOrNull } from "../../api/shapes";
import type { Finding } from "../declare/contexts";
import { oncePerRun } from "./once-per-run";

const Me = v.object({ tenantId: textOrNull });

async function otherHomeTenant(api: Api): Promise<string | null> {
  const { tenantId } = await oncePerRun(api, "home tenant", () => api.get("/v1/me", Me));
  return sameId(tenantId, api.connection.tenantId) ? null : tenantId;
}

/**
 * A `find` for such a type, whose objects are under `collection`, such as `/api-keys`. It fails if the object is in the
 * home tenant. Dropping it from state would leave it working there, with nothing that tracks it.
 */
export const findOrRefuseHomeTenant =
  (noun: string, collection: string) =>
  async <S, X>({ api, id, read }: Finding<S, X>) => {
    const found = await read();
    const home = found ? null : await otherHomeTenant(api);
    if (!home) return found;
    const there = await api
      .find(path`/v1/tenants/${home}` + collection + path`/${id}`, v.unknown())
      .catch((error: unknown) => {
        // A caller who may not read it there did not make it there.
        if (factsOf(error).status === 403) return null;
        throw error;
      });
    if (there === null) return null;
    throw new ApiError(
      `The ${noun} ${id} is not in the provider's tenant, but in your home tenant, ${home}. The vendor's v0.36.2 made it there whatever tenant_id said. To keep it, give this resource a provider whose tenant_id is ${home}. To move it, delete it there and apply again.`,
    );
  };
