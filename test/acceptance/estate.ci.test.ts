// One estate goes through every change that the guides describe, with one apply for each, and an empty plan after it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchCapacity } from "../services/appgw/capacity";
import { throwawayCertificate } from "../services/appgw/set-up";
import { DEBIAN, UBUNTU } from "../support/cloud";
import { estate, warningsIn } from "./estate";
import { removeOriginals, restoreDatabase, restoreVolume, rotateCredential } from "./estate-recovery";

const appliesIn = (writes) => writes.filter((write) => write.endsWith("/config/apply")).length;

async function create({ change, gateway }) {
  expect((await change()).warnings).toEqual([]);
  const { serving } = await gateway();
  expect(serving).toMatchObject({ listeners: ["https"], routes: ["web"], wafVersion: 1 });
  expect(serving.backends).toHaveLength(3);
}

async function rollMachines({ change, mock, sshd }) {
  const capacity = watchCapacity(mock, 3);
  const checksAtJoin = [];
  async function watch(request) {
    if (request.method === "POST" && /\/(members|backends)$/.test(request.path))
      checksAtJoin.push(readFileSync(join(sshd.home, "checks"), "utf8").trim().split("\n").length);
    await capacity.after(request);
  }
  const { writes } = await change({ image_id: DEBIAN }, { watch });
  expect(capacity.moments).toHaveLength(writes.length);
  expect(capacity.shortfalls()).toEqual([]);
  expect(checksAtJoin).toEqual([6, 6, 6, 6, 6, 6]);
  expect(writes.filter((write) => write.startsWith("DELETE /instances"))).toHaveLength(3);
  expect(writes.filter((write) => /^PUT .*members/.test(write))).toHaveLength(3);
  expect(writes.filter((write) => write.includes("authoriz"))).toEqual([]);
}

async function rollBackThroughFailures({ change, failToChange, mock, variables }) {
  const { after: watch, shortfalls } = watchCapacity(mock, 3);
  const { ready_command } = variables;
  expect(await failToChange({ image_id: UBUNTU, ready_command: "exit 7" }, { watch })).toContain("status 7");
  await mock.set({ appgwApplyOutcome: "failed" });
  expect(await failToChange({ ready_command }, { watch })).toContain("refused the configuration");
  await mock.set({ appgwApplyOutcome: "applied" });
  await change({}, { watch });
  expect(shortfalls()).toEqual([]);
  expect(await mock.objects("instances")).toHaveLength(6);
}

async function replaceAndStopWorkers({ change, mock, tf }) {
  const volumes = async () => (await mock.objects("volumes")).map(({ id }) => id);
  const before = await volumes();
  const { text } = await change({ worker_images: { a: DEBIAN, b: UBUNTU }, stopped_workers: ["b"] });
  expect(text).toContain("2 added, 1 changed, 2 destroyed");
  expect(await volumes()).toEqual(before);
  expect(tf.attributes('frostmoln_volume_attachment.data["a"]').instance_id).toBe(
    tf.attributes('frostmoln_instance.worker["a"]').id,
  );
  expect((await mock.object("instances", tf.attributes('frostmoln_instance.worker["b"]').id)).status).toBe("SHUTOFF");
}

async function rotateCertificate({ change, mock, variables, tf }) {
  const { chain_pem, private_key_pem } = throwawayCertificate("renewed.example.com");
  const upload = await change({
    certificates: { ...variables.certificates, second: chain_pem },
    private_keys: { ...variables.private_keys, second: private_key_pem },
  });
  expect(upload.text).toContain("1 added, 0 changed, 0 destroyed");

  const { writes, warnings } = await change({
    certificates: { second: chain_pem },
    private_keys: { second: private_key_pem },
    active_certificate: "second",
  });
  expect(warnings).toEqual(['This plan replaces the listener "https"']);
  // The gateway never runs without its listener or its route.
  expect(appliesIn(writes)).toBe(1);
  expect(writes.at(-1)).toMatch(/config\/apply$/);
  const { id } = tf.attributes('frostmoln_appgw_certificate.site["second"]');
  expect(await mock.objects("appgwListeners")).toMatchObject([{ defaultCertificateId: id }]);
}

async function scaleInAndEditGateway({ change, mock, gateway }) {
  const capacity = watchCapacity(mock, 2);
  const edits = { machines: 2, https_port: 8443, blocked_paths: { admin: "/admin" }, waf_mode: "detect" };
  const { text } = await change(edits, { watch: capacity.after });
  expect(capacity.shortfalls()).toEqual([]);
  expect(text).not.toMatch(/apply again/i);
  const { serving } = await gateway();
  expect(serving).toMatchObject({ routes: ["web"], wafVersion: 2 });
  expect(serving.backends).toHaveLength(2);
  const [{ active }] = await mock.objects("appgwWafPolicies");
  expect(active.mode).toBe("detect");
  expect(active.rules.filter(({ owner }) => owner === "tenant")).toMatchObject([{ ruleKey: "admin" }]);
}

async function destroy({ tf, mock }) {
  expect(warningsIn((await tf.destroy()).stdout).filter((summary) => /gateway|WAF|Removing/.test(summary))).toEqual([]);
  expect(await mock.everything()).toEqual([]);
}

const STEPS = [
  create,
  rollMachines,
  rollBackThroughFailures,
  replaceAndStopWorkers,
  rotateCertificate,
  scaleInAndEditGateway,
  rotateCredential,
  restoreVolume,
  restoreDatabase,
  removeOriginals,
  destroy,
];

test("the estate of the guides goes through a week of changes", { timeout: 600_000 }, async () => {
  const world = await estate();
  for (const step of STEPS) await step(world);
});
