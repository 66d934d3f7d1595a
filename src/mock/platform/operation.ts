import type { Spell } from "./ids";
import { type Tenant, timestamp } from "./tenant";
import type { Work } from "./work";

export interface Operation {
  id: string;
  tenant: Tenant;
  type: Work["type"];
  action: string;
  status: "pending" | "running" | "completed" | "failed" | "cancelled";
  /** The object concerned, which the API may not tell. */
  subjectId?: string;
  showsResourceId: boolean;
  error?: string;
  errorCode?: string;
  result?: object;
  held: boolean;
  acceptedAt: number;
  finishedAt?: number;
}

export function operationWire(operation: Operation, spell: Spell) {
  const { settings } = operation.tenant;
  const { finishedAt } = operation;
  return {
    operationId: operation.id,
    status: operation.status,
    resourceType: operation.type.name,
    resourceId: operation.showsResourceId ? spell(operation.type.prefix, operation.subjectId) : undefined,
    error: operation.error,
    errorCode: operation.errorCode,
    result: operation.result,
    progress: operation.status === "completed" ? 100 : 0,
    createdAt: timestamp(settings, operation.acceptedAt),
    completedAt: finishedAt === undefined ? undefined : new Date(finishedAt + settings.clockSkew).toISOString(),
  };
}
