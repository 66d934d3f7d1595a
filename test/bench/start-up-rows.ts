import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { cannedBuild, npmPackage, standalonePackage } from "./builds";
import { fleetConfiguration } from "./fleet";
import { project, race, ratioRow, scratch, withMock } from "./rig";

const ROUNDS = Number(process.env.ROUNDS ?? 31);

async function warmRace(...contenders) {
  // The first launches fill the code cache.
  await race(4, ...contenders);
  return race(ROUNDS, ...contenders);
}

const running = (command) => (made) => () => made.time(command);

/** A plan that creates one resource, with a warm code cache and with none. */
async function onePlan(packages) {
  const projects = [];
  for (const provider of Object.values(packages)) projects.push(await project(fleetConfiguration(1), { provider }));
  const go = await project('resource "null_resource" "it" {}');
  const canned = await project(fleetConfiguration(1), { provider: await cannedBuild() });
  const cold = (made) => () => made.time("plan", { XDG_CACHE_HOME: mkdtempSync(join(scratch, "cold-")) });
  const [npm, standalone, theirs, floor, coldNpm, coldStandalone] = await warmRace(
    ...[...projects, go, canned].map(running("plan")),
    ...projects.map(cold),
  );
  return [
    ratioRow("`plan`, one resource, npm package", npm, "hashicorp/null", theirs, 1.5),
    ratioRow("The same, standalone", standalone, "hashicorp/null", theirs, 1.3),
    ratioRow("The floor: canned answers from Node, with our schema", floor, "hashicorp/null", theirs, 1.5),
    ratioRow("`plan`, one resource, no code cache, npm package", coldNpm, "with one", npm, 1.25),
    ratioRow("The same, standalone", coldStandalone, "with one", standalone, 1.25),
  ];
}

/** `validate`, and a plan that refreshes one resource. */
const beside = (baseline, provider) =>
  withMock(async (mock) => {
    const projects = [];
    for (const directory of [provider, baseline.directory]) {
      projects.push(await project(fleetConfiguration(1), { provider: directory, env: mock.env }));
      await projects.at(-1).time("apply -auto-approve");
    }
    const canned = await project(fleetConfiguration(1), { provider: await cannedBuild() });
    const validate = await warmRace(...[...projects, canned].map(running("validate")));
    const refresh = await warmRace(...projects.map(running("plan -detailed-exitcode")));
    return [
      ratioRow("`validate`, standalone", validate[0], baseline.name, validate[1], 1.2),
      ratioRow("The floor for `validate`", validate[2], baseline.name, validate[1], 1.2),
      ratioRow("`plan` that refreshes one resource, standalone", refresh[0], baseline.name, refresh[1], 1.2),
    ];
  });

export async function startUp(baseline) {
  const packages = { npm: npmPackage(), standalone: await standalonePackage() };
  return [...(await onePlan(packages)), ...(baseline.isGiven ? await beside(baseline, packages.standalone) : [])];
}
