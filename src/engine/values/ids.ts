import { sameId } from "../../api/ids";
import { spelled } from "../../framework";

/** A UUID and its public spelling, such as `vpc_37EWfXHPPeDwCqkCAyqKNk`, are one value. */
export const idType = spelled(sameId);

/** For an ID that goes into a request's path. */
export const checkId = (id: string): string | undefined =>
  /^\.{0,2}$|[/\\?#%]/.test(id) ? `${JSON.stringify(id)} is not an ID. Use the object's id attribute.` : undefined;

export const sameIds = (a: readonly string[], b: readonly string[]): boolean =>
  a.every((id) => hasId(b, id)) && b.every((id) => hasId(a, id));

export const hasId = (ids: readonly (string | null)[], id: string | null): boolean =>
  ids.some((other) => sameId(other, id));
