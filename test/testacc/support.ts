import { dirname } from "node:path";
import { inject, onTestFinished } from "vitest";
import { startMock } from "../../src/mock/server";
import { mockControl } from "../support/mock-control";
import { startProvider } from "../support/running-provider";
import { CHEAP_COMMANDS, providerExecutable, scratchDirectory } from "../support/terraform";

/**
 * A mock, and the options with which `make testacc` and `make sweep` would run against it. To save time, each working
 * directory keeps one provider running, unless `launchesProvider` leaves that to Terraform.
 */
export async function account({ launchesProvider = false, ...settings } = {}) {
  const server = await startMock({ operationTime: 0, ...settings });
  onTestFinished(() => server.close());
  const env = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: scratchDirectory(),
    XDG_CACHE_HOME: `${inject("scratch")}/cache`,
    ...CHEAP_COMMANDS,
    TF_ACC: "1",
    FROSTMOLN_API_ENDPOINT: server.endpoint,
    FROSTMOLN_API_KEY: server.apiKey,
  };
  const providerDirectory = dirname(providerExecutable());
  const attachments = {};
  function attachment(directory) {
    attachments[directory] ??= startProvider(providerExecutable(), directory, env);
    return attachments[directory];
  }
  const variablesFor = launchesProvider ? undefined : attachment;

  /** `onLog` gets each line of progress, and a function that acts as Ctrl-C. */
  async function run(command, variables = {}, onLog = (_line, _interrupt) => {}) {
    const [log, printed, stop] = [[], [], new AbortController()];
    const status = await command({
      env: { ...env, ...variables },
      providerDirectory,
      variablesFor,
      findTerraform: async () => inject("clis").modern,
      log(line) {
        log.push(line);
        onLog(line, () => stop.abort());
      },
      print: (text) => printed.push(text),
      stop: stop.signal,
      abandon: new AbortController().signal,
    });
    return { status, log: log.join("\n"), report: printed.join("\n").replace(/ +/g, " ") };
  }

  const setup = {
    env,
    providerDirectory,
    terraform: inject("clis").modern,
    scratch: scratchDirectory(),
    variablesFor,
    log() {},
  };
  return { mock: { ...server, ...mockControl(server.controlUrl) }, run, setup };
}
