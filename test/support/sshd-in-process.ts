// The in-process Terraform on real time, against a real sshd.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { frostmoln } from "../../src/provider";
import { handlersFor, schemasOf } from "./in-process/provider-process";
import { createTerraform } from "./in-process/terraform";
import { type SshdOptions, startSshd } from "./sshd";
import { startLink } from "./sshd-link";

const launch = handlersFor(frostmoln);

export const realTimeTerraform = async () =>
  createTerraform({ launch, schemas: await schemasOf(launch), clock: { during: (work) => work } });

/** A server, a link to it and a Terraform, for one test. In `deploy`, a name without a dot is a frostmoln_file. */
export async function machine(options: SshdOptions = {}, start = startSshd) {
  const sshd = await start(options);
  const link = await startLink(sshd.port);
  onTestFinished(() => link.stop().then(sshd.stop));
  const tf = await realTimeTerraform();
  const ssh = { host: sshd.host, port: link.port, user: sshd.user, private_key_path: sshd.key.path, agent: false };
  const configure = (resources) =>
    tf.configure(
      Object.fromEntries(
        Object.entries(resources).map(([name, values]) => [
          name.includes(".") ? name : `frostmoln_file.${name}`,
          { ssh, ...values },
        ]),
      ),
    );
  return {
    ...{ sshd, link, tf, ssh, configure },
    deploy: (resources, applyOptions = {}) => configure(resources).apply(applyOptions),
    /** A path in the login's home. */
    at: (...names: string[]) => join(sshd.home, ...names),
    /** SIGKILL, which also closes the provider's connections. */
    kill() {
      link.cut();
      tf.kill();
    },
  };
}
