import { expect, test } from "vitest";
import { moveState } from "../../../src/framework/move";
import { remoteExec } from "../../../src/services/remote/remote-exec";
import { listing } from "../../support/sshd-host";
import { playBootId } from "../../support/sshd-reboot";
import { hcl, login, scene, sshBlock } from "../../support/sshd-terraform";

const EPHEMERAL = 'variable "token" {\ntype = string\nephemeral = true\n}\n';
const WRITE_ONLY = 'environment_wo = { TOKEN = var.token, PIN = "z9q" }';

test("write-only values and sensitive output show nowhere, and exit_codes and a reboot count as success", async () => {
  const { sshd, tf, exec } = await scene();
  const bootId = playBootId(sshd);
  const versioned = (environment_wo_version: number) => ({ environment_wo_version, raw: WRITE_ONLY });
  const configure = (n: number, more = "") =>
    tf.configure(
      EPHEMERAL +
        exec("secret", {
          inline: ['echo "$TOKEN" >> got', 'echo "$TOKEN $PIN"', "ps -A -ww -o args > processes"],
          ...versioned(n),
        }) +
        exec("hidden", { inline: ["echo >> runs", "echo quiet$((6 * 7))"], sensitive_output: true }) +
        exec("hiddenLater", { inline: ["echo >> runs", "echo loud"], sensitive_output: n > 1 }) +
        exec("listed", { inline: ["exit 2"], exit_codes: [0, 2] }) +
        exec("reboot", {
          inline: [`echo >> reboots; (sleep 1; echo new > ${bootId}) >/dev/null 2>&1 &`],
          expect_reboot: true,
        }) +
        more,
    );
  const state = (name: string) => tf.attributes(`frostmoln_remote_exec.${name}`);
  Object.assign(tf.env, { TF_VAR_token: "first-hunter", TF_LOG: "trace" });
  configure(1);
  const first = await tf.apply();
  delete tf.env.TF_LOG;
  expect(first.text + tf.stateText() + listing(sshd.home).processes).not.toContain("first-hunter");
  expect(first.text).not.toContain("quiet42");
  expect(state("secret")).toMatchObject({ stdout: "$TOKEN $PIN\n", exit_code: 0, sensitive_stdout: null });
  expect(state("hidden")).toMatchObject({ stdout: null, sensitive_stdout: "quiet42\n" });
  expect([state("listed").exit_code, state("reboot").exit_code, listing(sshd.directory).boot_id]).toEqual([
    2,
    0,
    "644 new\n",
  ]);

  tf.env.TF_VAR_token = "second-hunter";
  configure(
    2,
    exec("leaky", { inline: ['echo "out $TOKEN"; echo "err $PIN" >&2; false'], ...versioned(1) }) +
      exec("mute", { inline: ["echo quiet$((6 * 7)) | tee /dev/stderr; false"], sensitive_output: true }) +
      exec("zero", { inline: ["true"], exit_codes: [1] }) +
      exec("setup", { inline: ["true"], exit_codes: [0, 1], ssh: { script_path: "/no/such/x" } }),
  );
  const text = await tf.fails("apply");
  expect(text).toContain("The end of its stderr: err $PIN The end of its stdout: out $TOKEN");
  expect(text).toContain("Its output is not shown, because of sensitive_output");
  expect(text).toContain("status 0, which is not in exit_codes");
  expect(text).toMatch(/Cannot start inline on .* could not be stored on the host. Set script_path/);
  expect(text).not.toMatch(/hunter|quiet42/);
  expect(state("hiddenLater")).toMatchObject({ stdout: null, sensitive_stdout: "loud\n" });
  expect(listing(sshd.home)).toMatchObject({
    got: "644 first-hunter\nsecond-hunter\n",
    runs: "644 \n\n",
    reboots: "644 \n",
  });
});

test("mistakes in the arguments are refused, with the reason", async () => {
  const { tf, exec, file } = await scene();
  const secret = { inline: [], environment_wo: { A: "x" } };
  const mistakes = [
    [exec("a", { ...secret, environment_wo_version: 1, on_destroy: ["x"] }), "gives a delete no write-only values"],
    [exec("b", secret), "environment_wo and environment_wo_version go together"],
    [exec("c", { ...secret, environment_wo_version: 1, environment: { A: "" } }), "A is in both environment and"],
    [exec("d", { inline: [], exit_codes: [] }), "List at least one status"],
    [exec("e", { inline: [], exit_codes: [256] }), "255"],
    [file("f", { content: "", destination: "f", validate: "nginx -t" }), "Put %s where"],
  ];
  tf.configure(mistakes.map(([configuration]) => configuration).join(""));
  const text = await tf.fails("validate");
  for (const [, message] of mistakes) expect(text).toContain(message);
});

test("a move from terraform_data runs nothing and keeps the ID, and a later change runs", async () => {
  const { sshd, tf, exec } = await scene();
  tf.configure('resource "terraform_data" "a" { triggers_replace = [1] }\nresource "terraform_data" "b" {}');
  await tf.apply();
  const ids = () => Object.values(tf.instances()).map(({ attributes }) => attributes.id);
  const before = ids();
  tf.write("setup.sh", "echo >> b");
  const moved = (name: string) => `moved {\nfrom = terraform_data.${name}\nto = frostmoln_remote_exec.${name}\n}\n`;
  const configure = (n: string) =>
    tf.configure(
      moved("a") +
        moved("b") +
        exec("a", { inline: ["echo >> a"], triggers: { n } }) +
        exec("b", { script: "setup.sh" }),
    );
  configure("1");
  expect((await tf.apply()).text).toContain("Plan: 0 to add, 2 to change, 0 to destroy");
  expect(ids()).toEqual(before);
  expect(sshd.log()).not.toContain("Accepted");
  configure("2");
  expect((await tf.apply()).text).toContain("Plan: 0 to add, 1 to change, 0 to destroy");
  expect(listing(sshd.home)).toEqual({ a: "644 \n" });
});

// move-from-null.ci.test.ts does this through Terraform, with the null provider installed.
test("a null_resource moves to the same state", () => {
  const target = { provider: "frostmoln/frostmoln", typeName: "frostmoln_remote_exec" };
  const json = Buffer.from('{ "id": "123", "triggers": { "n": "1" } }');
  const move = (providerAddress: string, typeName: string) =>
    moveState(remoteExec, target, { providerAddress, typeName, json });
  const state = move("registry.terraform.io/hashicorp/null", "null_resource");
  expect(state).toMatchObject({ id: "123", ssh: null });
  expect(state).toEqual(move("terraform.io/builtin/terraform", "terraform_data"));
});

test("the action masks both streams, also where a value comes in two pieces", async () => {
  const { sshd, tf } = await scene({}, { cli: "modern" });
  const pieces = 'printf "a %.4s" "$PLAIN"; sleep 0.2; echo "${PLAIN#????}"';
  const inline = [pieces, 'echo "b $TOKEN $PIN" >&2', "printf '%16380s' c; echo $PLAIN", "exit 3"];
  const settings = `environment = { PLAIN = "open-hunter" }\n${WRITE_ONLY}\nexit_codes = [3]\n${sshBlock({ ...login(sshd), host_key: sshd.hostKeys[0].fingerprint })}`;
  tf.configure(`${EPHEMERAL}action "frostmoln_remote_exec" "x" {\nconfig {\ninline = ${hcl(inline)}\n${settings}}\n}`);
  tf.env.TF_VAR_token = "wo-hunter";
  const { text } = await tf.apply("-invoke=action.frostmoln_remote_exec.x");
  for (const masked of ["a $PLAIN", "b $TOKEN $PIN"])
    expect(text.slice(text.indexOf("Action started"))).toContain(masked);
  expect(text.slice(text.indexOf("Action started"))).not.toMatch(/open|hunter|z9q/);
});
