import { computed, ephemeralResource, number, optionalComputed, required, string } from "../../framework";
import { formatAddress } from "../../net/address";
import { withTimeout } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { blockOf, failure, openStatelessSession, validateSsh } from "./machine";
import { bare } from "./route";
import type { RemoteProvider } from "./settings";
import { actionSsh, checkHost, checkPort } from "./ssh-block";

const PROBE_MS = 3_000;

const attributes = {
  remote_host: required(string, "The service's name or address, as the SSH host sees it.", { check: checkHost }),
  remote_port: required(number, "The service's TCP port.", { check: checkPort }),
  local_host: computed(string, "The address to connect to, which is always `127.0.0.1`."),
  local_port: optionalComputed(number, "The port to connect to, by default any free one.", { check: checkPort }),
  ssh: actionSsh,
};

export const tunnel = ephemeralResource<typeof attributes, RemoteProvider>({
  doc: "A local port that is forwarded through an SSH host to a private service, so that another provider can connect to the service.",
  notes: "See [Tunnels](../guides/ssh.md#tunnels).",
  attributes,
  validate: validateSsh,

  async open({ remote_host, remote_port, local_port, ssh }, context) {
    const { signal, warn, log } = context;
    const remote = { host: bare(remote_host), port: remote_port };
    const name = `${formatAddress(remote)} through ${blockOf(ssh).host}`;
    const { ForwardingForbidden, LOOPBACK, openTunnel, probe } = await import("../../ssh/tunnel/tunnel");
    try {
      const { host } = await openStatelessSession(ssh, context);
      // The tunnel's users see only a closed connection, so the cause is found out now.
      await withTimeout(signal, PROBE_MS, (limited) =>
        probe(host, remote, limited).catch((error) => {
          if (error instanceof ForwardingForbidden || signal.aborted) throw error;
          const cause = limited.aborted ? `There was no answer within ${PROBE_MS / 1000} s.` : messageOf(error);
          warn(`Cannot reach ${name} yet`, `${cause} The tunnel is open, and each connection tries again.`);
        }),
      );
      const failures = new Set<string>();
      const opened = await openTunnel(host, remote, local_port ?? 0, (error) => {
        log("warn", messageOf(error));
        failures.add(messageOf(error));
      });
      return {
        result: { local_host: LOOPBACK, local_port: opened.port },
        async close({ warn }) {
          await opened.close();
          if (failures.size > 0) warn(`Some connections to ${name} failed`, [...failures].join("\n"));
        },
      };
    } catch (error) {
      throw failure(error, `Cannot open a tunnel to ${name}`);
    }
  },
});
