import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../scripts/paths";
import { withUuids } from "../support/vendor-state";
import { FROSTMOLN, project, race, ratioRow, seconds, withMock } from "./rig";

const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER";
/** VPC, subnet, instance, and the same in reverse: six operations of 1 s. */
const LONGEST_CHAIN_SECONDS = 6;

/** The demo's cloud objects, less the write-only arguments that an older build lacks. */
const stack = () =>
  FROSTMOLN + readFileSync(join(ROOT, "examples/demo/main.tf"), "utf8").replace(/^ *user_data_wo.*\n/gm, "");

const applyAndDestroy = (provider, eventStream) =>
  withMock(async (mock) => {
    await mock.set({ operationTime: 1000, eventStream, stampVpcs: false });
    const made = await project(stack(), { provider, env: { ...mock.env, TF_VAR_public_key: KEY } });
    const total = (await made.time("apply -auto-approve")).seconds + (await made.time("destroy -auto-approve")).seconds;
    const reads = (await mock.requests()).filter(({ method }) => method === "GET");
    // A wait ends with the first read of the operation, or of its object, once the operation has finished.
    const lags = (await mock.control("GET", "/operations")).flatMap(({ operationId, objectId, finishedAt }) => {
      const ids = [operationId, objectId ?? operationId].map(withUuids);
      const read = reads.find(
        ({ path, time }) => finishedAt && time >= finishedAt && ids.some((id) => withUuids(path).endsWith(id)),
      );
      return read ? [read.time - finishedAt] : [];
    });
    return {
      text: `${seconds(total)}; slowest of ${lags.length} waits ${Math.max(...lags)} ms late`,
      lag: Math.max(...lags),
    };
  });

/** A hundred operations at once, and how often each is asked about. */
const crowd = (operationTime) =>
  withMock(async (mock) => {
    await mock.set({ operationTime });
    const volumes = 'resource "frostmoln_volume" "it" {\ncount = 100\nname = "v${count.index}"\nsize_gb = 1\n}';
    await (await project(FROSTMOLN + volumes, { env: mock.env })).time("apply -auto-approve -parallelism=100");
    const looks = (await mock.requests()).filter(({ path }) => path.includes("/operations/")).length;
    return looks / 100 / (operationTime / 1000);
  });

export async function waits(baseline) {
  const other = baseline.isGiven ? `; ${baseline.name}: ${(await applyAndDestroy(baseline.directory, "on")).text}` : "";
  const rows = [];
  for (const [eventStream, limit] of [
    ["on", 150],
    ["refuse", 500],
  ]) {
    const { text, lag } = await applyAndDestroy(undefined, eventStream);
    const work = `\`apply\` and \`destroy\` of the demo stack, operations of 1 s${eventStream === "on" ? "" : ", no event stream"}`;
    rows.push([
      work,
      text,
      `Longest chain: ${seconds(LONGEST_CHAIN_SECONDS)}${eventStream === "on" ? other : ""}`,
      "",
      `${limit} ms`,
      lag <= limit,
    ]);
  }
  const [short, long] = await Promise.all([crowd(2000), crowd(20_000)]);
  const result = `${short.toFixed(1)} and ${long.toFixed(1)} requests a second each`;
  return [
    ...rows,
    ["Waiting on 100 operations of 2 s, and of 20 s", result, "", "", "5 and 1", short <= 5 && long <= 1],
  ];
}

/** Each way: the VPC, its subnet, the balancer, the listener, the pool, and its member and monitor in turn. */
const EXAMPLE_CHAIN_SECONDS = 14;

/** Terraform's own time is that of as many resources that do nothing, and need no provider. */
export const chain = () =>
  withMock(async (mock) => {
    await mock.set({ operationTime: 1000 });
    const example = readFileSync(join(ROOT, "examples/database-behind-balancer/main.tf"), "utf8");
    const count = example.match(/^resource /gm).length;
    const projects = [
      await project(FROSTMOLN + example, { env: mock.env }),
      await project(`resource "terraform_data" "it" {\ncount = ${count}\n}`),
    ];
    const thereAndBack = (made) => async () => ({
      seconds: (await made.time("apply -auto-approve")).seconds + (await made.time("destroy -auto-approve")).seconds,
    });
    const [mine, own] = await race(1, ...projects.map(thereAndBack));
    const work = `\`apply\` and \`destroy\` of [a database behind a balancer](../examples/database-behind-balancer), operations of 1 s, less Terraform's own ${seconds(own)}`;
    return [ratioRow(work, mine - own, "Longest chain", EXAMPLE_CHAIN_SECONDS, 1.25)];
  });
