import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";

/** One named value in private state. To change its format, add a slot under a new key and keep reading the old one. */
export interface Slot<T> {
  readonly key: string;
  readonly format: v.GenericSchema<unknown, T>;
}

export const slot = <T>(key: string, format: v.GenericSchema<unknown, T>): Slot<T> => ({ key, format });

const PLAN_NOTE = "planned_";

/** A slot that passes from a plan to its apply, or to the second plan of a replacement. State never has it. */
export const planNote = <T>(name: string, format: v.GenericSchema<unknown, T>) => slot(PLAN_NOTE + name, format);

/** Data that Terraform stores beside an object and never shows. It is not secret. */
export interface PrivateState {
  /** Undefined when the slot is empty or cannot be read. */
  get<T>(slot: Slot<T>): T | undefined;
  /** Undefined empties the slot. */
  set<T>(slot: Slot<T>, value: NoInfer<T> | undefined): void;
  toBytes(destination?: "state" | "plan"): Uint8Array;
}

const Envelope = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.unknown()));

function entriesIn(bytes: Uint8Array): Map<string, unknown> {
  const envelope = bytes.length > 0 ? v.safeParse(Envelope, Buffer.from(bytes).toString()) : undefined;
  return new Map(envelope?.success ? Object.entries(envelope.output) : []);
}

/** Whether both hold the same values, in whatever order. */
export const samePrivateState = (a: PrivateState, b: PrivateState): boolean =>
  isDeepStrictEqual(entriesIn(a.toBytes()), entriesIn(b.toBytes()));

/** The layout is that of Go providers, a JSON object of base64 JSON values, so either can read the other's keys. */
export function openPrivateState(bytes: Uint8Array = new Uint8Array()): PrivateState {
  const entries = entriesIn(bytes);
  return {
    get({ key, format }) {
      const stored = entries.get(key);
      if (typeof stored !== "string") return undefined;
      const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), format), Buffer.from(stored, "base64").toString());
      return parsed.success ? parsed.output : undefined;
    },
    set({ key }, value) {
      if (value === undefined) entries.delete(key);
      else entries.set(key, Buffer.from(JSON.stringify(value)).toString("base64"));
    },
    toBytes(destination = "state") {
      const kept = [...entries].filter(([key]) => destination === "plan" || !key.startsWith(PLAN_NOTE));
      return Buffer.from(kept.length > 0 ? JSON.stringify(Object.fromEntries(kept)) : "");
    },
  };
}
