import type { Call } from "../../http/call";
import { nested } from "../../platform/refusal";
import { settings } from "./settings";

export function checkScope({ tenant, request }: Call): void {
  const needed = request.method === "GET" ? "read" : "write";
  const held = settings.of(tenant).organizationScope;
  if (held !== "write" && held !== needed)
    throw nested(403, "INSUFFICIENT_SCOPE", `the API key lacks the scope organizations:${needed}`);
}

export const badInput = (message: string) => nested(400, "INVALID_INPUT", message);
