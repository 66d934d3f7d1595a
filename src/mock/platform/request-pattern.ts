import * as v from "valibot";

export function passes(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

export const pattern = v.pipe(
  v.string(),
  v.check((text) => passes(() => new RegExp(text)), "is not a regular expression"),
);

/** The fields with which a fault or a setting picks requests. One that is left out matches all. */
export const requestPattern = {
  method: v.optional(v.pipe(v.string(), v.toUpperCase(), v.picklist(["GET", "POST", "PUT", "PATCH", "DELETE"]))),
  path: v.optional(pattern),
};
