import type { Readable } from "node:stream";
import { beforeChange } from "../platform/lag";
import { nested, raise } from "../platform/refusal";
import type { Reply } from "../platform/reply";
import type { Tenant } from "../platform/tenant";
import type { Arrival, Call } from "./call";
import type { LoggedRequest } from "./request-log";
import type { Router } from "./router";

export const UPLOADS = "/_uploads";

/** A request to the second origin, which stands in for object storage. It carries no API credential. */
export interface Upload {
  tenant: Tenant;
  request: LoggedRequest;
  params: string[];
  /** It can be far larger than memory. See `receiveFile`. */
  body: Readable;
}

export type UploadHandler = (upload: Upload) => Reply | Promise<Reply>;

/** The URL at which a service's `uploads` route with this path is served for the caller's tenant. */
export const uploadUrl = ({ uploadOrigin, tenant }: Call, path: string) =>
  `${uploadOrigin}${UPLOADS}/${tenant.id}${path}`;

export function answerUpload(router: Router<UploadHandler>, { cloud, request }: Arrival, body: Readable) {
  const notFound = () => raise(nested(404, "NOT_FOUND", "not found"));
  const { handler, params } = router.match(request.method, request.path) ?? notFound();
  const tenant = cloud.findTenant(params.shift() ?? "") ?? notFound();
  beforeChange(tenant);
  return handler({ tenant, request, params, body });
}
