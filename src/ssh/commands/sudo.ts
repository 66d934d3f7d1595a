// Most hosts let sudo run at once, which costs no round trip. Only where that fails do we find out what it wants.
import type { Connection } from "../connection";
import { ExitError, NoShellError } from "../errors";
import type { Host } from "../host";
import { READ_AND_RUN, RUN_LINE } from "./shell-request";
import { openShell, type Program, runAsLogin, runProgram } from "./shell-session";
import { PasswordError, withPassword, withTerminal } from "./sudo-dialogue";

type Way = (host: Host, program: Program) => Promise<void>;

const AT_ONCE = `cd 2>/dev/null; set -- $$; [ "$(id -u)" = 0 ] || exec sudo -n -- ${READ_AND_RUN} sh $$; ${RUN_LINE}\n`;
const atOnce: Way = async (host, program) => runProgram(host, await openShell(host), AT_ONCE, program);

/** By password. A wrong one is tried once for all resources, since several failures may lock the account. */
const ways = new WeakMap<Connection, Map<string | undefined, Promise<Way>>>();

export async function runAsRoot(host: Host, program: Program): Promise<void> {
  const { connection, sudoPassword } = host;
  const known = ways.get(connection) ?? new Map<string | undefined, Promise<Way>>();
  ways.set(connection, known);
  if (!known.has(sudoPassword)) {
    try {
      return await atOnce(host, program);
    } catch (error) {
      if (!(error instanceof NoShellError)) throw error;
    }
  }
  const finding = known.get(sudoPassword) ?? findWay(host);
  known.set(sudoPassword, finding);
  const way = await finding.catch((error) => {
    if (!(error instanceof PasswordError)) known.delete(sudoPassword);
    throw error;
  });
  await way(host, program);
}

async function findWay(host: Host): Promise<Way> {
  try {
    await runAsLogin(host, { lines: ["LC_ALL=C sudo -n -- sh -c :"], sudo: false });
    return atOnce;
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    if (error.status === 127) {
      throw new Error(`${host.address} has no sudo. Install it, or log in as root, or leave out sudo = true.`);
    }
    const needsTerminal = /must have a tty/.test(error.stderr);
    if (!needsTerminal && !/(password|authentication) is required/.test(error.stderr)) {
      throw new Error(`${error.stderr}\n\nsudo on ${host.address} must let the login run sh as root.`);
    }
    const way = needsTerminal ? withTerminal : withPassword;
    await way(host, { lines: [":"], sudo: true });
    return way;
  }
}
