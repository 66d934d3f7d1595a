// How the objects of an acceptance run are told from everything else in the tenant.
import { randomBytes } from "node:crypto";
import type { Attributes } from "./terraform";

export const PREFIX = "tfacc-";
export const TAG = { "made-by": "terraform-provider-frostmoln-testacc" } as const;

/** Each run has names of its own, because a deleted secret keeps its name and all tenants share bucket names. */
export const newRunPrefix = () => `${PREFIX}${randomBytes(3).toString("hex")}-`;
export const runPrefixOf = (name: string) => new RegExp(`^${PREFIX}[0-9a-f]{6}-`).exec(name)?.[0];

/** SSH keys cannot be listed, so the sweep asks for this name. */
export const sshKeyName = (runPrefix: string) => `${runPrefix}key`;

export const tagsOf = (object: Attributes) => (object.tags_all ?? {}) as Record<string, string | undefined>;

/** A type with no `name` argument has its name in a tag. */
export const nameOf = (object: Attributes) => String(("name" in object ? object.name : tagsOf(object).name) ?? "");

export const isMarked = (object: Attributes, prefix: string) =>
  nameOf(object).startsWith(prefix) && Object.entries(TAG).every(([key, value]) => tagsOf(object)[key] === value);

/** A deleted secret shows until its recovery window ends, and nothing can remove it sooner. */
export const isBeingDeleted = (object: Attributes) => object.status === "pendingDeletion";
