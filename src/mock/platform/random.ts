import { hash, randomUUID } from "node:crypto";

interface Seeded {
  seed: number | null;
}

/** Keyed by a mock's settings, so that each mock counts alone and a reset starts again. */
const drawn = new WeakMap<Seeded, number>();

/** The mock's only source of chance. With the `seed` setting, the same requests get the same UUIDs. */
export function newUuid(settings: Seeded): string {
  if (settings.seed === null) return randomUUID();
  const count = (drawn.get(settings) ?? 0) + 1;
  drawn.set(settings, count);
  return hash("sha256", `${settings.seed}/${count}`).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
