import { onTestFinished, vi } from "vitest";
import { createMock } from "../../../src/mock/mock";
import { frostmoln } from "../../../src/provider";
import { mockControl } from "../mock-control";
import { startClock } from "./clock";
import { temporaryFiles, userLogin } from "./files";
import { ORIGIN, replaceNetwork } from "./network";
import { handlersFor, schemasOf } from "./provider-process";
import { seededRandom } from "./random";
import { createTerraform } from "./terraform";

export { DEBIAN, PUBLIC_KEY, seedNetwork, tagsOn, UBUNTU } from "../cloud";
export { ref } from "./configuration";
export { UNKNOWN } from "./values";

const launch = handlersFor(frostmoln);
export const providerSchemas = () => schemasOf(launch);

/** Ends the setup that is open, if there is one. */
let closeCurrent;

/**
 * Terraform, the provider and a mock with these settings, all in this process and on virtual time.
 * Time is global, so a test has one of these at once: making another ends the one before.
 */
export async function inProcess(settings = {}) {
  if (closeCurrent) closeCurrent();
  else onTestFinished(() => closeCurrent?.());
  const schemas = await providerSchemas();
  const originals = { random: Math.random, fetch };
  const clock = startClock();
  const seed = settings.seed ?? 1;
  const server = createMock({ ...settings, seed });
  const files = temporaryFiles();
  let interceptors = [];

  function answer(sent, chain = interceptors) {
    if (chain.length === 0) return server.answer(sent);
    const request = { method: sent.method, path: new URL(sent.url).pathname, body: sent.body };
    return chain[0](request, () => answer(sent, chain.slice(1)));
  }
  const network = replaceNetwork(answer);
  Math.random = seededRandom(seed).next;
  for (const name of Object.keys(process.env)) if (name.startsWith("FROSTMOLN_")) vi.stubEnv(name, undefined);
  // The control routes are called with fetch. Some of them wait for an operation, so time must pass.
  globalThis.fetch = async (url, { method = "GET", body } = {}) => {
    const answering = server.answer({ method, url, body });
    const { status, body: text } = await (/\/(settle|finish)$/.test(url) ? clock.during(answering) : answering);
    return { ok: status < 300, status, text: async () => text };
  };

  closeCurrent = () => {
    closeCurrent = undefined;
    server.close();
    network.restore();
    clock.stop();
    files.remove();
    vi.unstubAllEnvs();
    Math.random = originals.random;
    globalThis.fetch = originals.fetch;
  };

  /** `handle(request, proceed)` stands between the provider and the mock. Gives the function that removes it. */
  function intercept(handle) {
    interceptors = [...interceptors, handle];
    return () => {
      interceptors = interceptors.filter((each) => each !== handle);
    };
  }

  const mock = {
    ...mockControl(`${ORIGIN}/_mock`),
    apiKey: server.apiKey,
    tenantId: server.tenantId,
    intercept,
    /** Runs `action` once, at the first request that matches: before its effect, or between that and its answer. */
    when({ method = undefined, path = "", afterEffect = false }, action) {
      const remove = intercept(async (request, proceed) => {
        if ((method ?? request.method) !== request.method || !new RegExp(path).test(request.path)) return proceed();
        remove();
        const answered = afterEffect ? await proceed() : undefined;
        await action(request);
        return answered ?? proceed();
      });
      return remove;
    },
    /** A request from someone else in the same tenant. `path` starts with /api. */
    call(method, path, body = undefined) {
      const headers = { "x-api-key": server.apiKey, "content-type": "application/json", "user-agent": "someone else" };
      return clock.during(server.answer({ method, url: ORIGIN + path, headers, body: body && JSON.stringify(body) }));
    },
  };

  const providerDefaults = { api_endpoint: `${ORIGIN}/api`, api_key: server.apiKey, use_cli_config: false };
  const tf = createTerraform({ launch, schemas, clock, connect: network.connect, providerDefaults });
  return {
    tf,
    mock,
    /** Sets the configuration and applies it. */
    deploy: (configuration, options = {}) => tf.configure(configuration).apply(options),
    /** Lets virtual time pass. */
    sleep: clock.sleep,
    /** Runs one of the provider's own commands as a process of its own, while time passes. */
    asProcess(command) {
      const disconnect = network.connect();
      return clock.during(command()).finally(disconnect);
    },
    file: files.file,
    /** From now on the provider signs in as a user, and not with an API key. */
    signIn: async () => void Object.assign(providerDefaults, await userLogin(mock, files.file)),
  };
}
