// The rules for the labels and taints of nodes.
import { mapOf, object, oneOf, optional, required, setOf, string } from "../../engine";

const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const NAME_RULE = "1 to 63 letters, digits and - _ ., with a letter or digit at both ends";
const RESERVED_DOMAINS = ["kubernetes.io", "k8s.io", "frostmoln.se", "frostmoln.cloud", "cilium.io"];
const RESERVED_TAINTS = ["ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler"];

export const isDnsLabel = (text: string) => /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(text);
export const isDnsSubdomain = (text: string) =>
  text.length <= 253 && text.split(".").every((part) => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(part));

/** DNS allows no such part, though Kubernetes does. So only a replacement is stopped for one. */
export const refuseLongDnsPart = async (name: string) =>
  /[^.]{64}/.test(name)
    ? `A part of ${JSON.stringify(name)} has more than the 63 characters that DNS allows.`
    : undefined;

function checkKey(key: string): string | undefined {
  const slash = key.indexOf("/");
  const quoted = JSON.stringify(key);
  if (!NAME.test(key.slice(slash + 1))) return `The key ${quoted} needs a name of ${NAME_RULE}.`;
  if (slash < 0) return undefined;
  const prefix = key.slice(0, slash);
  if (!isDnsSubdomain(prefix)) return `The key ${quoted} needs a lower-case domain name before its /.`;
  const reserved = RESERVED_DOMAINS.find((domain) => `.${prefix}`.endsWith(`.${domain}`));
  return reserved && `The key ${quoted} is under ${reserved}, which the platform reserves. Choose another prefix.`;
}

function checkLabels(labels: ReadonlyMap<string, string>): string | undefined {
  if (labels.size > 32) return `There are ${labels.size} labels, and the platform takes at most 32.`;
  const problems = [...labels].map(
    ([key, value]) =>
      checkKey(key) ?? (value !== "" && !NAME.test(value) && `The value of "${key}" must be empty, or ${NAME_RULE}.`),
  );
  return problems.filter(Boolean).join("\n") || undefined;
}

export const labels = optional(mapOf(string), "Kubernetes labels on each node.", {
  replace: "a pool's labels are set only when it is created",
  check: checkLabels,
  references: async (all) =>
    (await Promise.all([...all.keys()].map((key) => refuseLongDnsPart(key.split("/")[0] ?? "")))).find(Boolean),
});

export function taintsWith(effectDoc: string, checkEffect: (effect: string) => string | undefined) {
  const taint = {
    key: required(string, "Key of the taint.", {
      check: (key) =>
        RESERVED_TAINTS.includes(key) ? `The autoscaler reserves ${key}. Choose another key.` : checkKey(key),
    }),
    value: optional(string, "Value of the taint. Leave it out for none.", {
      check: (value) => (NAME.test(value) ? undefined : `It must be ${NAME_RULE}. Leave it out for no value.`),
    }),
    effect: required(string, effectDoc, { check: checkEffect }),
  };
  return optional(setOf(object(taint)), "Kubernetes taints on each node.", {
    replace: "a pool's taints are set only when it is created",
    check: ({ length }) => (length > 16 ? `There are ${length} taints, and the platform takes at most 16.` : undefined),
  });
}

export const checkEffect = oneOf(["NoSchedule", "PreferNoSchedule", "NoExecute"]);
