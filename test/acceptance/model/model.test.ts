// Random edits, outside changes and faults through real Terraform. `make soak` runs the long form.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CASES } from "../../suite/cases";
import { takeCensus } from "../../suite/census";
import { cloud, PUBLIC_KEY, timeouts } from "../../support/cloud";
import { expectAgreement, idOf } from "./agreement";
import { faultyApply } from "./faulty-apply";
import { edits, false404, faults, newCell, outsideChanges, styleOf, TOP_LEVEL } from "./mischief";
import { diagnosticsOf, recover, refreshAsAdvised } from "./recovery";

const SEED = Number(process.env.SEED ?? 1);
const SIZE = process.env.SOAK
  ? { cells: 10, faultsPerRound: 100, rounds: Number(process.env.ROUNDS ?? 30), timeoutMs: 7_200_000 }
  : { cells: 3, faultsPerRound: 12, rounds: Number(process.env.ROUNDS ?? 3), timeoutMs: 900_000 };
const TEMPLATE = readFileSync(join(__dirname, "cells.tf.in"), "utf8");
/** An exact twin can only be told from ours by being older, and timestamps are in whole seconds. */
const TWIN_AGE_MS = 60_000;

async function setUp() {
  const { tf, mock } = await cloud({ operationTime: 20, pageSize: 7, seed: SEED });
  const spare = await mock.seed("securityGroups", { name: "spare" });
  let draws = 0;
  const draw = (arbitrary, numRuns) => fc.sample(fc.noBias(arbitrary), { numRuns, seed: SEED * 100_000 + draws++ });
  const pick = (items) => draw(fc.constantFrom(...items), 1)[0];

  // Deposed objects count too. The state file cannot be read while Terraform writes it.
  let isApplying = false;
  const entriesOf = ({ type, instances }) => instances.map((one) => [`${type}.${one.index_key} ${one.deposed}`, one]);
  const instances = () => (isApplying ? {} : Object.fromEntries(tf.rawState().resources.flatMap(entriesOf)));
  const cases = Object.values(CASES).filter(({ type }) => TEMPLATE.includes(`"${type}"`));
  const census = await takeCensus({ tf: { instances }, mock }, cases);
  const tally = {
    rounds: 0,
    faults: 0,
    onWrites: 0,
    signals: 0,
    failedApplies: 0,
    lookAlikes: 0,
    imports: 0,
    mostObjects: 0,
  };
  const world = {
    ...{ tf, mock, spare, draw, pick, census, tally },
    model: { cells: {}, default_tags: {} },
    async someoneElse(create) {
      if (await census.someoneElse(create)) tally.lookAlikes++;
    },
    configure({ createsFirst = false } = {}) {
      const lifecycle = `lifecycle { create_before_destroy = ${createsFirst} }`;
      const hcl = TEMPLATE.replaceAll("TIMEOUTS", timeouts("5s")).replaceAll("LIFECYCLE", lifecycle);
      tf.configure(hcl.replace("PUBLIC_KEY", PUBLIC_KEY));
      tf.write("terraform.tfvars.json", JSON.stringify(world.model));
    },
    async faultyApply(args, signal) {
      isApplying = true;
      const afterWrites = draw(fc.integer({ min: 1, max: SIZE.cells * 2 }), 1)[0];
      const result = await faultyApply({ ...world, pick: (items) => items[tally.lookAlikes % items.length] }, args, {
        signal,
        afterWrites,
      });
      isApplying = false;
      return result;
    },
  };
  return world;
}

function editModel({ model, spare, draw, pick, tally }, { createsFirst }) {
  const keys = Array.from({ length: SIZE.cells }, (_, index) => `c${index}`);
  const fresh = keys.filter((key) => !model.cells[key]);
  for (const key of fresh) model.cells[key] = newCell();
  for (const edit of draw(edits(spare.id), SIZE.cells * 2)) {
    const key = pick(keys);
    if (!model.cells[key] || fresh.includes(key)) continue;
    // Terraform itself finds a cycle if one cell goes while another's object is replaced with create_before_destroy.
    if (edit === "remove" && createsFirst) continue;
    if (edit === "remove") delete model.cells[key];
    else Object.assign(model.cells[key], edit === "grow" ? { size: model.cells[key].size + 1 } : edit);
  }
  if (tally.rounds % 3 === 2) model.default_tags = { round: String(tally.rounds) };
}

async function changeOutside({ mock, spare, draw, pick, someoneElse }, earlierCreates) {
  for (const [kind, patch] of draw(outsideChanges, Math.ceil(SIZE.cells / 2))) {
    const ids = (await mock.objects(kind)).map((object) => idOf({ kind, ...object })).filter((id) => id !== spare.id);
    if (ids.length > 0) await (patch ? mock.patch(kind, pick(ids), patch) : mock.remove(kind, pick(ids)));
  }
  const createdAt = new Date(Date.now() - TWIN_AGE_MS).toISOString();
  for (const { path, body } of earlierCreates.slice(-SIZE.cells)) await someoneElse({ path, body, createdAt });
}

async function playRound(world) {
  const { tf, mock, model, spare, draw, census, tally } = world;
  const style = styleOf(tally.rounds);
  const creates = (await mock.requests()).filter(({ method, path }) => method === "POST" && TOP_LEVEL.test(path));
  editModel(world, style);
  world.configure(style);
  const machine = Object.keys(tf.instances()).find((address) => address.startsWith("frostmoln_instance."));
  // A replacement whose create is refused.
  let args = style.isQuotaFull && machine ? [`-replace=${machine}`] : [];
  if (style.way === "no refresh") args.push("-refresh=false");
  if (style.way === "saved plan") {
    await tf.ok("plan", "-out=saved.tfplan", ...args);
    args = ["saved.tfplan"];
  }
  await changeOutside(world, creates);

  await mock.forgetRequests();
  await mock.set({ readLag: style.lag, listLag: style.lag * 2, quota: style.isQuotaFull ? { instances: 0 } : {} });
  await mock.fault(...draw(faults(SIZE.cells * 5), SIZE.faultsPerRound), ...draw(false404(SIZE.cells * 5), 1));
  const faulty = await world.faultyApply(args, style.signal);
  const fired = (await mock.control("GET", "/faults")).filter((fault) => fault.fired > 0);
  await mock.heal();
  await mock.settle();
  await sleep(style.lag * 2);
  await mock.set({ readLag: 0, listLag: 0, quota: {} });

  world.configure();
  const outcome = diagnosticsOf(faulty);
  outcome.text += await refreshAsAdvised(tf);
  await census.strays();
  await census.clearForeign();
  tally.imports += await recover(tf, census, outcome, faulty.signalled && style.signal === "SIGKILL");
  await expectAgreement(tf, mock, model, spare.id);

  tally.rounds++;
  tally.faults += fired.length;
  tally.onWrites += fired.filter(({ method }) => method && method !== "GET").length;
  tally.signals += faulty.signalled ? 1 : 0;
  tally.failedApplies += faulty.code === 0 ? 0 : 1;
  tally.mostObjects = Math.max(tally.mostObjects, Object.keys(tf.instances()).length);
}

/** A replacement that the platform is known to refuse must not get as far as its delete. */
async function expectRefusedInThePlan({ tf, mock, model, configure }) {
  const cell = Object.values(model.cells).find(({ machine }) => machine);
  if (!cell) return;
  cell.user_data = `#!/bin/sh\n${"#".repeat(70_000)}`;
  configure();
  await mock.forgetRequests();
  await tf.fails("apply");
  expect(await mock.writes()).toEqual([]);
  cell.user_data = null;
  configure();
}

test("no object is lost, doubled or taken from another owner", { timeout: SIZE.timeoutMs }, async () => {
  const world = await setUp();
  const { tf, mock, spare, tally } = world;
  while (tally.rounds < SIZE.rounds) {
    await playRound(world).catch((error) => {
      error.message = `SEED=${SEED}, round ${tally.rounds}, ${JSON.stringify(styleOf(tally.rounds))}: ${error.message}`;
      throw error;
    });
    if (process.env.SOAK) console.log(`seed ${SEED}`, JSON.stringify(tally));
  }
  expect(tally.failedApplies).toBeGreaterThan(0);
  await expectRefusedInThePlan(world);
  await tf.destroy();
  expect((await mock.everything()).map(({ id }) => id)).toEqual([spare.id]);
});
