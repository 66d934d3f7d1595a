import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { cannedBuild, npmPackage, standalonePackage } from "./builds";
import { fleetConfiguration } from "./fleet";
import { project, race, scratch, seconds, withMock } from "./rig";

const ROUNDS = Number(process.env.ROUNDS ?? 15);

async function warmRace(...contenders) {
  // The first launches fill the code cache.
  await race(3, ...contenders);
  return race(ROUNDS, ...contenders);
}

const running = (command) => (made) => () => made.time(command);

/** These have no target. They show what a command costs, and how much of that no Node program could avoid. */
function costRow(work, mine, name, theirs, floor) {
  const result = `${seconds(mine - theirs)} more${floor ? `; floor ${seconds(floor - theirs)} more` : ""}`;
  return [work, seconds(mine), `${name}: ${seconds(theirs)}`, result, "", true];
}

/** A plan that creates one resource, with a warm code cache and with none. */
async function onePlan(packages) {
  const projects = [];
  for (const provider of Object.values(packages)) projects.push(await project(fleetConfiguration(1), { provider }));
  const go = await project('resource "null_resource" "it" {}');
  const canned = await project(fleetConfiguration(1), { provider: await cannedBuild() });
  const cold = (made) => () => made.time("plan", { XDG_CACHE_HOME: mkdtempSync(join(scratch, "cold-")) });
  const [npm, standalone, theirs, floor, withoutCache] = await warmRace(
    ...[...projects, go, canned].map(running("plan")),
    cold(projects[0]),
  );
  return [
    costRow("`plan`, one resource, npm package", npm, "`hashicorp/null`", theirs, floor),
    costRow("The same, standalone", standalone, "`hashicorp/null`", theirs, floor),
    costRow("The same with no code cache, npm package", withoutCache, "With one", npm),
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
      costRow("`validate`, standalone", validate[0], baseline.name, validate[1], validate[2]),
      costRow("`plan` that refreshes one resource, standalone", refresh[0], baseline.name, refresh[1]),
    ];
  });

export async function startUp(baseline) {
  const packages = { npm: npmPackage(), standalone: await standalonePackage() };
  return [...(await onePlan(packages)), ...(baseline.isGiven ? await beside(baseline, packages.standalone) : [])];
}
