// A policy's document as text. The platform rewrites it, so two texts are compared by what they mean.

import { isDeepStrictEqual } from "node:util";
import { canonicalAddress, canonicalCidr, isJsonObject, jsonType, parseJson } from "../../engine";
import { messageOf } from "../../runtime/errors";
import { checkTarget, comparableId, comparableTarget } from "./targets";

const eachText = (json: unknown, change: (text: string) => string): unknown =>
  Array.isArray(json) ? json.map((one) => eachText(one, change)) : typeof json === "string" ? change(json) : json;

/** For a list in which neither the order nor a repeat means anything. */
const asSet = (json: unknown): unknown => (Array.isArray(json) ? new Set(json) : json);

function comparableValue(key: string, text: string): string {
  if (key === "frn:tenant") return comparableId(text, "ten");
  return key === "frn:sourceIp" ? (canonicalCidr(text) ?? canonicalAddress(text) ?? text) : text;
}

function comparableConstraint(byKey: unknown): unknown {
  if (!isJsonObject(byKey)) return byKey;
  const comparableValues = (key: string) => asSet(eachText(byKey[key], (text) => comparableValue(key, text)));
  return Object.fromEntries(Object.keys(byKey).map((key) => [key, comparableValues(key)]));
}

function comparableRule(rule: unknown): unknown {
  if (!isJsonObject(rule)) return rule;
  const constraints = Object.entries(rule.constraints ?? {})
    .filter(([, byKey]) => !isDeepStrictEqual(byKey, {}))
    .map(([operator, byKey]) => [operator, comparableConstraint(byKey)]);
  return {
    ...rule,
    name: rule.name ?? "",
    operations: asSet(rule.operations),
    targets: asSet(eachText(rule.targets, comparableTarget)),
    constraints: Object.fromEntries(constraints),
  };
}

function comparable(document: unknown): unknown {
  if (Array.isArray(document)) return document.map(comparable);
  if (!isJsonObject(document) || !Array.isArray(document.rules)) return document;
  return { ...document, rules: document.rules.map(comparableRule) };
}

export const documentType = jsonType(comparable);

export function checkDocument(text: string): string | undefined {
  let policies: unknown[];
  try {
    policies = [parseJson(text)].flat();
  } catch (error) {
    return `It is not JSON: ${messageOf(error)}. Build it with jsonencode or frostmoln_iam_policy_document.`;
  }
  if (!policies.every(isJsonObject))
    return "It must be a JSON object with schemaVersion and rules. Encode it only once.";
  return policies
    .flatMap(({ rules }) => rules)
    .filter(isJsonObject)
    .flatMap(({ targets }) => targets)
    .map((target) => checkTarget(String(target)))
    .find(Boolean);
}
