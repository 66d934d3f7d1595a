// Against a server that limits the rate, or that sends more than it should.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fixedWindow, slidingWindow, tokenBucket, tooManyRequests } from "../support/rate-limits";
import { zoneWithRecords } from "./fleet";
import { withGateway } from "./gateway";
import { errorsOf, FROSTMOLN, megabytes, project, seconds, times, usageOf, withMock } from "./rig";

const PER_SECOND = 10;

const applyUnder = (makeLimit) =>
  withGateway(async (mock, gateway) => {
    const made = await project(FROSTMOLN + zoneWithRecords(100), { env: mock.env });
    const limit = makeLimit(PER_SECOND);
    let refused = 0;
    gateway.answer = () => {
      const wait = limit();
      if (wait === 0) return undefined;
      refused++;
      return tooManyRequests(wait);
    };
    const taken = (await made.time("apply -auto-approve -parallelism=50")).seconds;
    const needed = gateway.requests / PER_SECOND;
    return { taken, needed, ratio: taken / needed, refused, passed: gateway.requests };
  });

export async function rateLimit() {
  // After their plans they mostly wait, so each starts once the one before is under way.
  const limits = [fixedWindow, slidingWindow, tokenBucket];
  const runs = await Promise.all(limits.map((limit, index) => sleep(index * 4000).then(() => applyUnder(limit))));
  const [{ taken, needed, ratio, refused, passed }] = runs.sort((a, b) => b.ratio - a.ratio);
  return [
    [
      `\`apply\`, 100 DNS records at parallelism 50, under a limit of ${PER_SECOND} requests a second`,
      `${seconds(taken)}, ${refused} requests refused`,
      `What the limit needs for ${passed} requests: ${seconds(needed)}`,
      `${times(ratio)} its time`,
      "1.3×",
      ratio <= 1.3,
    ],
  ];
}

const HEAP_MIB = 112;

/** Looks an instance up by name in a list whose every page has 1,000 new rows, each like the one that `model` gives. */
const lookUpInEndless = (rows, model) =>
  withGateway(async (mock, gateway) => {
    const row = await model(mock);
    let sent = 0;
    gateway.answer = ({ pathname }) => {
      if (!pathname.endsWith("/instances")) return undefined;
      const instances = Array.from({ length: 1000 }, () => ({ ...row, id: randomUUID() }));
      const body = JSON.stringify({ instances, nextMarker: randomUUID() });
      sent += body.length;
      return { status: 200, headers: { "content-type": "application/json" }, body };
    };
    const env = { ...mock.env, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
    const made = await project(`${FROSTMOLN}data "frostmoln_instance" "it" {\nname = "missing"\n}`, { env });
    const { result, peakMib } = await usageOf(made, "plan", errorsOf);
    const limit = /longer than the limit of ([\d,]+ \w+)/.exec(result)?.[1];
    return [
      `A list of ${rows} that never ends, with a heap of ${HEAP_MIB} MiB`,
      `${peakMib.toFixed(0)} MiB, ${megabytes(sent)} read`,
      "",
      limit ? `Refused past ${limit}` : result.slice(0, 200),
      "A clear refusal",
      limit !== undefined,
    ];
  });

async function wholeInstance(mock) {
  await mock.seed("instances", { name: "web", tags: { role: "web" } });
  const { FROSTMOLN_API_ENDPOINT: endpoint, FROSTMOLN_API_KEY: key } = mock.env;
  const get = async (path) => (await fetch(`${endpoint}/v1${path}`, { headers: { "x-api-key": key } })).json();
  return (await get(`/tenants/${(await get("/me")).tenantId}/instances`)).instances[0];
}

export const endlessList = async () => [
  await lookUpInEndless("bare IDs", () => ({})),
  await lookUpInEndless("whole instances", wholeInstance),
];

export const oversized = () =>
  withMock(async (mock) => {
    const ids = JSON.stringify(Array.from({ length: 50 }, () => randomUUID()));
    const hcl = `${FROSTMOLN}data "frostmoln_vpc" "it" {\nfor_each = toset(${ids})\nid = each.key\n}`;
    // The latency lets all the requests arrive before the first answer starts.
    await mock.set({ latency: 500 });
    await mock.fault({ path: "/vpcs/", kind: "oversized", times: "always" });
    const { result, peakMib } = await usageOf(await project(hcl, { env: mock.env }), "plan -parallelism=50", errorsOf);
    const refused = result.split("larger than the limit").length - 1;
    const isMet = refused === 50 && peakMib * 2 ** 20 < 300e6;
    const work = "50 answers over the size limit at once";
    return [[work, `${peakMib.toFixed(0)} MiB`, "", `${refused} refused`, "286 MiB (300 MB)", isMet]];
  });
