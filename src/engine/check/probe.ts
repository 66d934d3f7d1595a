import type { Api } from "../../api/api";
import type { Values } from "../../framework";

/** How `check` looks at a resource, where its paths do not say enough. Most need none. */
export interface Probe {
  /** Why it is not looked at. */
  readonly skip?: string;
  /** The values that its path needs, where no declared list shows them. */
  places?(api: Api): Promise<readonly Values[]>;
  /** It has no object of its own, and reads those of these types. */
  readonly reads?: readonly string[];
  /** Its own requests. `objectsOf` gives the IDs and parents of a type's objects. False if there was nothing to read. */
  read?(api: Api, objectsOf: (typeName: string) => AsyncIterable<Values>): Promise<boolean>;
}

export const HOLDS_SECRET = "skipped, since its replies may hold a secret";

const probes = new WeakMap<object, Probe>();

export function checkWith(resource: object, probe: Probe): void {
  probes.set(resource, probe);
}

export const probeOf = (resource: object) => probes.get(resource);
