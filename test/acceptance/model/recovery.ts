// What a user does after a run that met faults: as the diagnostics say, and nothing else.
import { expect } from "vitest";
import { importsIn, isNamed } from "../../suite/census";
import { tagsOn } from "../../support/cloud";
import { idOf, KINDS } from "./agreement";

/** A kill can leave one thing to import at each level of the graph. */
const MOST_APPLIES = 8;

export function diagnosticsOf({ stdout, text }) {
  expect(text).not.toMatch(/Plugin did not respond|Provider produced|Provider returned/);
  // A kill may cut the last line short.
  const lines = stdout.split("\n").filter((line) => line.startsWith("{") && line.endsWith("}"));
  const all = lines.flatMap((line) => JSON.parse(line).diagnostic ?? []);
  return {
    errors: all.filter(({ severity }) => severity === "error"),
    text: all.map(({ summary, detail }) => `${summary}: ${detail}\n`).join(""),
  };
}

/** Gives the text of all diagnostics. */
export async function refreshAsAdvised(tf) {
  const { errors, text } = diagnosticsOf(await tf.run("apply", "-refresh-only", "-auto-approve", "-json"));
  if (errors.length === 0) return text;
  // A stored operation may raise its doubt only now. Nothing else may fail.
  expect(errors.filter(({ detail }) => !detail.includes("terraform state rm"))).toEqual([]);
  const ids = () =>
    tf.rawState().resources.flatMap(({ instances }) => instances.map(({ attributes }) => attributes.id));
  const before = ids();
  await tf.ok("state", "rm", ...new Set(errors.map(({ address }) => address)));
  // The command also drops the other half of a create_before_destroy. That is the user's doing, who can see its ID.
  const kept = ids();
  return `${text}Removed ${before.filter((id) => !kept.includes(id))}\n${await refreshAsAdvised(tf)}`;
}

/** Of the candidates that each error lists, the one with its cell's tag. */
function chooseImports(tf, errors, strays) {
  const imports = new Map();
  for (const { address = "", detail } of errors) {
    const [, type, key] = /^(\w+)\.it\["(\w+)"\]$/.exec(address) ?? [];
    if (!type || tf.instances()[address]) continue;
    for (const id of importsIn(detail)) {
      const stray = strays.find(({ kind, object }) => kind === KINDS[type] && id.endsWith(idOf({ kind, ...object })));
      const isOwn =
        stray && [key, undefined].includes(tagsOn(stray.object).cell) && !/error/i.test(stray.object.status);
      if (isOwn || !KINDS[type]) imports.set(address, { id, stray });
    }
  }
  return imports;
}

/**
 * Applies until that succeeds. An object that is missing from state is imported if an error says so, and deleted if a
 * diagnostic only names it. One that none names fails the test. Gives the number of imports.
 */
export async function recover(tf, census, { errors: firstErrors, text }, killed) {
  let [errors, said, imported] = [firstErrors, text, 0];
  for (let applies = 0; applies <= MOST_APPLIES; applies++) {
    const strays = await census.strays();
    const imports = chooseImports(tf, errors, strays);
    const named = strays.filter(({ object }) => isNamed(object, said));
    const unnamed = strays.filter((stray) => !named.includes(stray));
    const isDone = applies > 0 && errors.length === 0;
    // What a kill leaves is only named by the next create.
    if (!killed || isDone) expect(unnamed, `Lost, and not named in:\n${said}`).toEqual([]);
    const wanted = [...imports.values()].map(({ stray }) => stray);
    for (const stray of named) if (!wanted.includes(stray)) await census.clearAway(stray);
    tf.write("imports.tf", [...imports].map(([to, { id }]) => `import {\nto = ${to}\nid = "${id}"\n}\n`).join(""));
    if (isDone) return imported;
    if (applies > 0 && imports.size + named.length === 0) break;

    imported += imports.size;
    const result = diagnosticsOf(await tf.run("apply", "-auto-approve", "-json"));
    errors = result.errors;
    said += result.text;
  }
  expect.fail(`Stuck, with no fault armed: ${JSON.stringify(errors, ["address", "summary", "detail"], 2)}`);
}
