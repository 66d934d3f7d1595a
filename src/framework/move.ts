import { Failure } from "./diagnostics";
import type { PrivateState } from "./private-state";
import type { AnyResource } from "./resource";
import { fitToSchema, parseStoredState } from "./upgrade";
import type { Values } from "./value";

export interface MoveRequest {
  /** With its host, such as `registry.terraform.io/hashicorp/null`. */
  readonly providerAddress: string;
  readonly typeName: string;
  readonly version: number;
  readonly json: Uint8Array | null | undefined;
  readonly sourcePrivateState: PrivateState;
  readonly privateState: PrivateState;
}

/** Serves a `moved` block from another type. The provider is not configured yet, so no request can be made. */
export function moveState<P>(
  resource: AnyResource<P>,
  target: { readonly provider: string; readonly typeName: string },
  { providerAddress, typeName, json, ...context }: MoveRequest,
): Values {
  const sources = (resource.movesFrom ?? []).map((source) => ({ provider: target.provider, ...source }));
  const source = sources.find((one) => one.typeName === typeName && providerAddress.endsWith(`/${one.provider}`));
  if (source) {
    const moved = source.move(parseStoredState(json), context);
    // JSON drops the keys that are undefined, which would otherwise be read as unknowns.
    return fitToSchema(resource.attributes, JSON.parse(JSON.stringify(moved)));
  }

  const accepted = sources.map((one) => `${one.typeName} of ${one.provider}`).join(", ") || "no other type";
  const instead = resource.identity ? "import the object" : "declare the new resource";
  throw new Failure(
    `Cannot move ${typeName} to ${target.typeName}`,
    `${target.typeName} takes state from ${accepted}, and this is ${typeName} of ${providerAddress}. Use a removed block with destroy = false, and ${instead}.`,
  );
}
