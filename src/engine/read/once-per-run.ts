import type { Api } from "../../api/api";

const valuesByRun = new WeakMap<object, Map<string, unknown>>();

/** Like `cached`, but writes do not end it. A promise that fails is not kept. Each key goes with one type of value. */
export function oncePerRun<T>({ connection: { cache } }: Api, key: string, make: () => T): T {
  const values = valuesByRun.get(cache) ?? new Map<string, unknown>();
  valuesByRun.set(cache, values);
  if (!values.has(key)) {
    const value = make();
    values.set(key, value);
    if (value instanceof Promise) value.catch(() => values.delete(key));
  }
  return values.get(key) as T;
}
