// `provider_type` is the older name of `type`, with other words for the same two values. State always has both.
import { type Config, oneOf, optionalComputed, type PartialPlanning, type Report, string, UNKNOWN } from "../../engine";

const typeFor = (older: unknown) => (older === "ovn" || older === "l4" ? "l4" : "l7");
const olderName = (type: string) => (type === "l4" ? "ovn" : "amphora");

export const bothNames = (type: string) => ({ type, provider_type: olderName(type) });

export const typeAttributes = {
  type: optionalComputed(
    string,
    "`l7` or `l4`. The default is `l7`, which also understands HTTP and can filter by client address. `l4` passes TCP, UDP and SCTP through.",
    {
      replace: "the platform cannot convert one type to the other, whether type or provider_type names it",
      check: oneOf(["l7", "l4"], { amphora: "l7", ovn: "l4" }),
    },
  ),
  provider_type: optionalComputed(
    string,
    'Older name of `type`. Use `type = "l7"` in place of `amphora`, and `type = "l4"` in place of `ovn`.',
    {
      local: true,
      deprecated: true,
      check: oneOf(["amphora", "ovn"], { l7: "amphora", l4: "ovn" }),
    },
  ),
};
type Types = typeof typeAttributes;

const wantedType = ({ type, provider_type }: Config<Types>) =>
  type ?? (provider_type === UNKNOWN ? UNKNOWN : typeFor(provider_type));

export function checkTypesAgree({ type, provider_type }: Config<Types>, error: Report<Types>["error"]): void {
  if (typeof type !== "string" || typeof provider_type !== "string" || type === typeFor(provider_type)) return;
  const detail = `"${provider_type}" stands for "${typeFor(provider_type)}", not "${type}". Remove provider_type.`;
  error("type and provider_type disagree", detail, "provider_type");
}

export function planType({ config, prior, set, replace }: PartialPlanning<Types>): void {
  const type = wantedType(config);
  if (config.type === null) {
    if (prior && type !== prior.type) replace("type");
    set({ type });
  }
  if (config.provider_type === null) set({ provider_type: type === UNKNOWN ? UNKNOWN : olderName(type) });
}

export const upgradeType = (stored: Record<string, unknown>) => ({
  ...stored,
  ...bothNames(typeFor(stored.type ?? stored.provider_type)),
});
