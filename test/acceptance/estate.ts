import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { expect, onTestFinished } from "vitest";
import { throwawayCertificate } from "../services/appgw/set-up";
import { cloud, UBUNTU } from "../support/cloud";
import { startSshd } from "../support/sshd";

/** Stands between Terraform and the mock, and holds each answer until `after` has looked at its request. */
async function startRelay(endpoint, after) {
  const server = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const sent = forward(new URL(url, endpoint), { method, headers }, async (answer) => {
      await after({ method, path: url });
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    sent.on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableFinished || sent.destroy());
    incoming.pipe(sent);
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}/api`;
}

/** examples/estate in a real Terraform, with one SSH server that stands in for every machine. */
export async function estate() {
  const { tf, mock } = await cloud({ cli: "modern", operationTime: 20 });
  const sshd = await startSshd();
  onTestFinished(sshd.stop);
  let watcher;
  tf.env.FROSTMOLN_API_ENDPOINT = await startRelay(mock.endpoint, (request) => watcher?.(request));
  tf.copy("examples/estate");

  const { chain_pem, private_key_pem } = throwawayCertificate();
  const variables = {
    ssh: { host: sshd.host, port: sshd.port, user: sshd.user, private_key_path: sshd.key.path },
    ready_command: "echo ready >> checks",
    reload_command: "echo reloaded >> reloads",
    drain: "200ms",
    image_id: UBUNTU,
    worker_images: { a: UBUNTU, b: UBUNTU },
    certificates: { first: chain_pem },
    private_keys: { first: private_key_pem },
    active_certificate: "first",
  };

  async function applyWith(changes, watch, apply) {
    tf.write("terraform.tfvars.json", JSON.stringify(Object.assign(variables, changes)));
    await mock.forgetRequests();
    watcher = watch;
    const result = await apply();
    watcher = undefined;
    return result;
  }

  return {
    tf,
    mock,
    sshd,
    variables,
    gateway: async () => (await mock.objects("applicationGateways"))[0],
    /**
     * Changes these variables in one apply, after which the plan is empty and has no warning. Gives the apply's output,
     * the summaries of its warnings, and its writes. `watch` sees each of its requests before Terraform has the answer.
     */
    async change(changes = {}, { watch = undefined, args = [] } = {}) {
      const { text, stdout } = await applyWith(changes, watch, () => tf.apply(...args));
      const writes = await mock.writes();
      expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });
      return { text, warnings: warningsIn(stdout), writes };
    },
    /** The same for an apply that must fail. Gives its output. */
    failToChange: (changes = {}, { watch = undefined } = {}) => applyWith(changes, watch, () => tf.fails("apply")),
  };
}

/** Less the warning that comes of running the same check side by side on the one SSH server. */
export const warningsIn = (output) =>
  [...output.matchAll(/^Warning: (?!Provider development|inline waited for an earlier run)(.*)/gm)].map(
    ([, summary]) => summary,
  );
