// A list whose form is a guess, or whose rows may lack something, serves refreshes once it has proved itself.

import { type Api, cached } from "../../api/api";
import { isBlank, openPrivateState, type Schema, type Values } from "../../framework";
import { equivalent } from "../../framework/equality";
import { samePrivateState } from "../../framework/private-state";
import { reconcile } from "../../framework/reconcile";
import { fieldIn, isInReplies, replyFields, replyShape, valueIn } from "../codec/fields";
import { readWith, shapeFrom } from "../codec/read-reply";
import type { Reading } from "../declare/contexts";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { sameTags, tagAttributes } from "../tags/tags";
import { unlessRefused } from "./judge";
import { readMore, toState } from "./observe";
import { rowOfSharedList } from "./shared-refresh";
import { listScope, type Store } from "./store";

/** How many rows must agree with a direct read before any is used in place of one. */
const AGREEMENTS = 3;

interface Proof {
  agreements: number;
  hasDisagreed: boolean;
  /** The attributes that replies can have, and that no row has had so far. */
  readonly unseen: Set<string>;
}

interface Listed {
  /** The object is as state has it, and needs no read. */
  readonly isUnchanged: boolean;
  /** Takes the direct read that is made otherwise, as evidence for or against the list. */
  compareWith(direct: AnyObject | null): void;
}

/** A row never changes state. It can only say that nothing has changed, and any other object is read directly. */
export async function askUnprovenList(
  type: ObjectType,
  store: Store,
  id: string,
  prior: Values,
  reading: Reading<Schema>,
): Promise<Listed | undefined> {
  const { api } = reading;
  if (type.list?.use !== "search" || !store.canList) return undefined;
  const proof = cached(api, `proof ${store.name}`, () => newProof(type));
  const row = proof.hasDisagreed ? undefined : await rowOf(type, store, id, proof, api);
  if (!row) return undefined;
  const isProven = () => proof.agreements >= AGREEMENTS && !proof.hasDisagreed;
  return {
    // Another refresh may disprove the list while this one compares, so that is checked again.
    isUnchanged:
      isProven() && wouldShowAnyChange(type, proof) && (await equalsState(type, row, prior, reading)) && isProven(),
    compareWith(direct) {
      if (direct && agrees(type, row, direct)) proof.agreements++;
      else proof.hasDisagreed = true;
    },
  };
}

/** An object that was never changed may have no time of its last change, so it is enough that some row has one. */
function wouldShowAnyChange({ attributes, extra }: ObjectType, { unseen }: Proof): boolean {
  if ("updated_at" in attributes && !unseen.has("updated_at")) return true;
  return !extra && [...unseen].every((name) => name === "updated_at");
}

function newProof({ attributes, tags }: ObjectType): Proof {
  const inReplies = Object.entries(attributes).filter(([name, one]) => !one.returnedOnce && isInReplies(name, one));
  const unseen = new Set([...inReplies.map(([name]) => name), ...(tags ? ["tags"] : [])]);
  return { agreements: 0, hasDisagreed: false, unseen };
}

async function rowOf(type: ObjectType, store: Store, id: string, { unseen }: Proof, api: Api) {
  const scope = listScope(type);
  const item = shapeFrom((json) => {
    const row = readWith(type.shape, json);
    for (const name of unseen) if (scope.includes(name) || carries(type, name, json, row)) unseen.delete(name);
    return store.present([row])[0] ?? { ...row, id: "" };
  });
  const row = await rowOfSharedList(api, store.name, { ...store.listRoute(), item }, id, scope.length > 0);
  return unlessRefused(() => store.accept(row, id));
}

/** A field that is left out reads as an empty value, so the JSON itself must have it. */
function carries({ attributes, tags }: ObjectType, name: string, json: unknown, row: AnyObject): boolean {
  const attribute = attributes[name];
  if (attribute && replyShape(attribute)) return !isBlank(valueIn(row.shown, name));
  const fields = attribute ? replyFields(name, attribute) : [tags?.field ?? "tags"];
  return fields.some((field) => fieldIn(json, field) != null);
}

function agrees({ attributes }: ObjectType, row: AnyObject, direct: AnyObject): boolean {
  const isSame = ([name, { type }]: [string, Schema[string]]) =>
    row.shown[name] === undefined || equivalent(type, valueIn(row.shown, name), valueIn(direct.shown, name));
  return Object.entries(attributes).every(isSame) && sameTags(row.tags ?? new Map(), direct.tags ?? new Map());
}

/** Tries the refresh out with the row. It must change no value, not even a private one, and give no warning. */
async function equalsState(type: ObjectType, row: AnyObject, prior: Values, reading: Reading<Schema>) {
  let hasWarned = false;
  const trial = {
    ...reading,
    privateState: openPrivateState(reading.privateState.toBytes()),
    warn() {
      hasWarned = true;
    },
  };
  const more = await readMore(type, row.id, row, prior, trial).catch(() => null);
  const observed = { ...toState(type, row, prior, trial), ...more };
  const isKept = ([name, attribute]: [string, Schema[string]]) => {
    const fresh = observed[name];
    const stored = valueIn(prior, name);
    return fresh === undefined || equivalent(attribute.type, reconcile(attribute, fresh, stored), stored);
  };
  const schema = { ...type.attributes, ...(type.tags && tagAttributes(type.tags)) };
  return (
    more !== null &&
    !hasWarned &&
    Object.entries(schema).every(isKept) &&
    samePrivateState(trial.privateState, reading.privateState)
  );
}
