// The promise itself: no object is lost, doubled or taken from another owner, unless a diagnostic named its ID.
import { expect } from "vitest";
import { addressOf } from "../support/in-process/plan";
import { withUuids } from "../support/vendor-state";

export const labelOf = (object) => String(object.id ?? object.name ?? JSON.stringify(object));
export const importsIn = (text) =>
  [...text.matchAll(/terraform import \S+ ['"]?([^\s'"`]*[^\s'"`.,;])/g)].map(([, id]) => id);

/** An object that goes by its name or its key is only named by the command that imports it. */
export function isNamed(object, text) {
  if (object.id && withUuids(text).includes(withUuids(String(object.id)))) return true;
  // What a tenant has just one of is imported by the tenant's ID.
  if (object.id === "only") return importsIn(text).some((id) => id.startsWith("ten_"));
  const fields = Object.values(object).map(String);
  return importsIn(text).some((id) => fields.includes(id) || fields.includes(id.split("/").at(-1)));
}

/** Without what the platform changes by itself, or because of our own objects: its groups' names, and being the default. */
const essence = (object) =>
  JSON.stringify(object, (key, value) =>
    /status|updatedAt|^(namespaces|securityGroups|isDefault)$/i.test(key) ? undefined : value,
  );

/** Keeps count of the objects of these cases' kinds. Those that exist now are not Terraform's. */
export async function takeCensus({ tf, mock }, cases) {
  const kinds = new Map(cases.filter(({ kind }) => kind).map((typeCase) => [typeCase.kind, typeCase]));
  const byType = new Map(cases.map((typeCase) => [typeCase.type, typeCase]));
  const nameOf = (kind, object) => `${kind} ${labelOf(object)}`;

  async function everything() {
    const all = new Map();
    for (const [kind, { isGone }] of kinds) {
      for (const object of await mock.objects(kind))
        if (!isGone(object)) all.set(nameOf(kind, object), { kind, object });
    }
    return all;
  }
  const seeded = new Set((await everything()).keys());
  const foreign = new Map();

  /** The keys in state that hold each object. */
  async function holders() {
    const held = new Map();
    for (const [key, { attributes }] of Object.entries(tf.instances())) {
      const typeCase = byType.get(addressOf(key).split(".")[0]);
      const object = typeCase.kind && (await typeCase.find(mock, attributes));
      if (object) held.set(nameOf(typeCase.kind, object), [...(held.get(nameOf(typeCase.kind, object)) ?? []), key]);
    }
    return held;
  }

  return {
    /** Someone else sends this create. Gives their object, unless the platform refused it or had one already. */
    async someoneElse(create) {
      const made = await mock.control("POST", "/look-alikes", create).catch(() => undefined);
      if (!made?.isNew) return undefined;
      // A name that is still in state stands for whatever has that name, so no provider could leave this one alone.
      if ((await holders()).has(nameOf(made.kind, made.object))) return void (await this.clearAway(made));
      foreign.set(nameOf(made.kind, made.object), essence(made.object));
      return made.object;
    },
    /** An object that Terraform made, and has been told to forget. */
    disown: (kind, object) => foreign.set(nameOf(kind, object), essence(object)),

    /** Checks what always holds, and gives the objects that Terraform made but does not have in state. */
    async strays() {
      const [all, held] = [await everything(), await holders()];
      for (const [name, keys] of held) {
        // Under create_before_destroy, both halves of a setting stand for the one object until the old half is deleted.
        const owners =
          kinds.get(name.split(" ")[0]).traits?.makesObject === false ? new Set(keys.map(addressOf)).size : keys.length;
        if (owners > 1) expect.fail(`Doubled in state: ${keys.join(" and ")} both hold ${name}.`);
        if (foreign.has(name)) expect.fail(`Adopted: ${keys[0]} holds ${name}, which is someone else's.`);
      }
      for (const name of [...seeded, ...foreign.keys()]) {
        const mayGo = !foreign.has(name) && kinds.get(name.split(" ")[0]).onlyOne;
        if (!all.has(name) && !mayGo) expect.fail(`Deleted: ${name} was someone else's.`);
      }
      for (const [name, known] of foreign) {
        const now = essence(all.get(name).object);
        if (known !== now) expect.fail(`Changed: ${name} is someone else's. It was ${known}, and is ${now}.`);
      }
      const isStray = ([name]) => !held.has(name) && !seeded.has(name) && !foreign.has(name);
      return [...all].filter(isStray).map(([, stray]) => stray);
    },

    /** Deletes an object from outside, as its owner would. */
    async clearAway({ kind, object }) {
      foreign.delete(nameOf(kind, object));
      await mock.remove(kind, labelOf(object)).catch(() => mock.remove(kind, object.name));
    },
    async clearForeign() {
      for (const [name, found] of await everything()) if (foreign.has(name)) await this.clearAway(found);
    },
  };
}
