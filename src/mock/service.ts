import type { ObjectRoutes } from "./control/control-request";
import type { Routes } from "./http/call";
import type { UploadHandler } from "./http/uploads";
import type { Kind } from "./kind/kind";
import type { Declarations } from "./platform/settings";
import type { Spellings } from "./platform/spellings";
import type { Tenant } from "./platform/tenant";

/** All that one product adds to the mock. */
export interface Service {
  name: string;
  kinds?: Kind[];
  /** API routes that belong to no kind, such as a catalog. */
  routes?: Routes;
  /** Control routes beside those of its kinds. */
  controlRoutes?: ObjectRoutes;
  /** Routes on a second loopback origin, by "METHOD /path". `uploadUrl` gives their address. */
  uploads?: Record<string, UploadHandler>;
  /** From `serviceSettings`. */
  settings?: { declared: Declarations };
  /** How the answers of its kinds differ under the `respell` setting. */
  spellings?: Spellings;
  /** The names that it adds to the `quota` setting. */
  quotas?: string[];
  /** Makes what a new tenant starts with. */
  setUp?(tenant: Tenant): void;
}
