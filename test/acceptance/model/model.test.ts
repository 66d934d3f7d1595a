// Random edits, outside changes and faults through real Terraform. `make soak` runs the long form.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cloud, PUBLIC_KEY, tagsOn, timeouts } from "../../support/cloud";
import { expectAgreement, idOf, KINDS } from "./agreement";
import { edits, faults, newCell, outsideChanges } from "./mischief";

const SEED = Number(process.env.SEED ?? 1);
const SIZE = process.env.SOAK
  ? { cells: 18, faultsPerRound: 130, faults: 1000, timeoutMs: 7_200_000 }
  : { cells: 3, faultsPerRound: 12, faults: 20, timeoutMs: 400_000 };

const errorsIn = (stdout) =>
  stdout
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line).diagnostic)
    .filter((diagnostic) => diagnostic?.severity === "error");

/** Does what the errors say: of the candidates that one lists, imports the one with its cell's tag. */
async function followAdvice(tf, mock, errors) {
  const objects = await mock.everything();
  const blocks = [];
  const replacements = [];
  for (const { address, detail } of errors) {
    const [, type, key] = /^(\w+)\.it\["(\w+)"\]$/.exec(address) ?? [];
    if (detail.includes("terraform state rm") && tf.instances()[address]) await tf.ok("state", "rm", address);
    const candidates = [...detail.matchAll(/terraform import \S+ (\S+)/g)].map(([, id]) => id);
    const objectFor = (id) => objects.find((one) => one.kind === KINDS[type] && id.endsWith(idOf(one)));
    const own = candidates.find((id) => objectFor(id) && [key, undefined].includes(tagsOn(objectFor(id)).cell));
    if (own) blocks.push(`import {\nto = ${address}\nid = "${own}"\n}`);
    if (own && /error/i.test(objectFor(own).status)) replacements.push(`-replace=${address}`);
  }
  tf.write("imports.tf", blocks.join("\n"));
  return { imports: blocks.length, replacements };
}

test("no fault leaves an object untracked or doubled", { timeout: SIZE.timeoutMs }, async () => {
  const { tf, mock } = await cloud({ operationTime: 20, pageSize: 7 });
  const template = readFileSync(join(__dirname, "cells.tf.in"), "utf8");
  tf.configure(template.replaceAll("TIMEOUTS", timeouts("5s")).replace("PUBLIC_KEY", PUBLIC_KEY));
  const spare = await mock.seed("securityGroups", { name: "spare" });

  let draws = 0;
  const draw = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { numRuns, seed: SEED * 100_000 + draws++ });
  const pick = (items) => draw(fc.constantFrom(...items), 1)[0];
  const keys = Array.from({ length: SIZE.cells }, (_, index) => `c${index}`);
  const model = { cells: {}, default_tags: {} };
  const tally = { rounds: 0, faults: 0, onWrites: 0, interrupts: 0, failedApplies: 0, imports: 0, mostObjects: 0 };

  while (tally.faults < SIZE.faults) {
    const fresh = keys.filter((key) => !model.cells[key]);
    for (const key of fresh) model.cells[key] = newCell();
    for (const edit of tally.rounds === 0 ? [] : draw(edits(spare.id), SIZE.cells * 2)) {
      const key = pick(keys);
      if (!model.cells[key] || fresh.includes(key)) continue;
      if (edit === "remove") delete model.cells[key];
      else Object.assign(model.cells[key], edit === "grow" ? { size: model.cells[key].size + 1 } : edit);
    }
    if (tally.rounds % 3 === 2) model.default_tags = { round: String(tally.rounds) };
    tf.write("terraform.tfvars.json", JSON.stringify(model));

    for (const [kind, patch] of draw(outsideChanges, Math.ceil(SIZE.cells / 2))) {
      const ids = (await mock.objects(kind)).map((object) => idOf({ kind, ...object })).filter((id) => id !== spare.id);
      if (ids.length > 0) await (patch ? mock.patch(kind, pick(ids), patch) : mock.remove(kind, pick(ids)));
    }

    await mock.forgetRequests();
    await mock.fault(...draw(faults(SIZE.cells * 5), SIZE.faultsPerRound));
    const applying = tf.start("apply", "-auto-approve", "-json");
    if (tally.rounds % 4 === 1) {
      let starts = draw(fc.integer({ min: 1, max: SIZE.cells * 2 }), 1)[0];
      applying.child.stdout.on("data", (chunk) => {
        if (starts <= 0) return;
        starts -= String(chunk).split('"apply_start"').length - 1;
        if (starts > 0) return;
        applying.interrupt();
        tally.interrupts++;
      });
    }
    const faulty = await applying.done;
    expect(faulty.text).not.toMatch(/Plugin did not respond|Provider produced|Provider returned/);
    const fired = (await mock.control("GET", "/faults")).filter((fault) => fault.fired > 0);
    await mock.heal();
    await mock.settle();

    // A stored operation may raise its doubt only now, on refresh. Nothing else may fail.
    const errors = errorsIn(faulty.stdout);
    let advice = await followAdvice(tf, mock, errors);
    const doubts = errorsIn((await tf.run("apply", "-auto-approve", "-json", ...advice.replacements)).stdout);
    const unexpected = doubts.filter(({ detail }) => !detail.includes("terraform state rm"));
    expect(unexpected.map(({ address, detail }) => `${address}: ${detail}`)).toEqual([]);
    if (doubts.length > 0) {
      advice = await followAdvice(tf, mock, [...errors, ...doubts]);
      await tf.apply(...advice.replacements);
    }
    tf.write("imports.tf", "");
    await expectAgreement(tf, mock, model, spare.id);

    tally.rounds++;
    tally.imports += advice.imports;
    tally.faults += fired.length;
    tally.onWrites += fired.filter(({ method }) => method && method !== "GET").length;
    tally.failedApplies += faulty.code === 0 ? 0 : 1;
    tally.mostObjects = Math.max(tally.mostObjects, Object.keys(tf.instances()).length);
    if (process.env.SOAK) console.log(`seed ${SEED}`, JSON.stringify(tally));
  }

  expect(tally.failedApplies).toBeGreaterThan(0);
  await tf.destroy();
  expect((await mock.everything()).map(({ id }) => id)).toEqual([spare.id]);
});
