import type { Schema } from "./attributes";
import type { Values } from "./value";

/** The configuration for an imported object: its state without computed, deprecated and default values. */
export const generateConfig = (schema: Schema, state: Values): Values =>
  Object.fromEntries(
    Object.entries(schema).map(([name, { mode, deprecated, fallback }]) => {
      const value = state[name] ?? null;
      return [name, mode === "computed" || deprecated || value === fallback ? null : value];
    }),
  );
