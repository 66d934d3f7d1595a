import { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { operationIdOf } from "../../api/operations";
import { isRefusal, lookupOf, type ObjectHandle } from "../../engine";
import { changeSettings, managedService, planGrowth, resize, statusAt } from "../managed/shared";
import { type Attributes, attributesFor } from "./instance-attributes";
import { applyConfig, holdBackUnappliedConfig } from "./instance-config";

const BUSY = ["provisioning", "resizing"];
const webServer = (name: string, exampleVersion: string) =>
  managedService({
    noun: `${name} instance`,
    doc: `A managed ${name} web server in one of your subnets. Deploy its content with \`frostmoln_webserver_deployment\`.`,
    notes: `A replacement loses the site's content and its public address, so it needs \`allow_data_loss\`. \`flavor_id\` cannot change and
\`storage_gb\` cannot shrink: the plan fails for either.

If the server rejects a \`config\`, state keeps the previous one, and each plan warns until one is accepted. Applying a
\`config\` may take two hours, or \`timeouts.update\` if that is longer.

Where the platform offers TLS, every new instance serves HTTPS under its \`hostname\`. \`require_tls\` only turns port 80
into a redirect. \`public = true\` gives the VPC a gateway if it has none.`,
    version: 2,
    path: "/webservers",
    software: name.toLowerCase(),
    siblings: { nginx: "frostmoln_nginx_instance", apache: "frostmoln_apache_instance" },
    list: { key: "instances", use: "search" },
    attributes: attributesFor(exampleVersion),
    loses: "the site's content and its public address",
    upgrade: ({ flavor, ...stored }) => ({ ...stored, flavor_id: stored.flavor_id ?? flavor }),
    retries: [
      {
        status: 409,
        code: "invalid_state",
        when: async (_, { id }, api) =>
          id !== null && BUSY.includes((await statusAt(api, path`/webservers/${id}`)) ?? ""),
      },
    ],
    advice: () => ({
      invalid_state: "It can only be changed while it is running.",
      require_tls_unavailable: "The platform offers no TLS here. Remove require_tls.",
    }),
    validate({ tls_enabled }, { warn }) {
      if (tls_enabled !== true) return;
      const detail =
        "The platform decides whether an instance serves HTTPS, and an apply fails if this one does not. Remove tls_enabled.";
      warn("tls_enabled turns nothing on", detail, "tls_enabled");
    },
    plan(planning) {
      planGrowth("A web server", "storage_gb", planning);
      if (planning.prior || planning.config.tls_enabled !== false) return;
      const detail = "Where the platform offers it, every new instance serves HTTPS. Remove tls_enabled.";
      planning.error("TLS cannot be turned off", detail, "tls_enabled");
    },
    // A new instance is exposed only once it runs.
    matches: ({ shown }, _, isFinished) => ({ public: (!shown.public && !isFinished) || undefined }),
    readMore: holdBackUnappliedConfig,
    async completeCreate({ input, awaitReady, waitFor }) {
      if (!input.public && !input.tls_enabled) return;
      const { shown } = await awaitReady();
      if (input.public && !shown.public) await waitFor("its public address", (found) => found.shown.public === true);
      if (input.tls_enabled && !shown.tls_enabled) {
        throw new ApiError("tls_enabled is true, but the platform made the instance without TLS. Remove tls_enabled.");
      }
    },
    async update(update) {
      const { input } = update;
      await resize(update, "storage_gb");
      await changeSettings(update, ["name"]);
      await update.step(["config"], (body) => applyConfig(update, body));
      await update.step(["public"], () => setExposure(update, input.public === true));
    },
  });

function setExposure<X>({ api, path, change }: ObjectHandle<Attributes, X>, exposed: boolean): Promise<void> {
  const request = { method: "POST", path: `${path}/${exposed ? "expose" : "unexpose"}`, repeatable: true } as const;
  // A conflict means that it is so already, or on its way there.
  const ignoreConflict = (error: unknown) =>
    isRefusal(error, { status: 409, code: "conflict" }) ? null : Promise.reject(error);
  return change({
    what: `its public address${exposed ? "" : " to go"}`,
    send: () => api.send(request).then(operationIdOf, ignoreConflict),
    isDone: ({ shown }) => shown.public === exposed,
    failure: ({ status }) => status === "error" && "Its status became error.",
  });
}

export const nginxInstance = webServer("Nginx", "1.31");
export const apacheInstance = webServer("Apache", "2.4");

export const nginxLookup = lookupOf(nginxInstance, { doc: "An existing Nginx instance, by its ID.", emptyTags: true });
export const apacheLookup = lookupOf(apacheInstance, {
  doc: "An existing Apache instance, by its ID.",
  emptyTags: true,
});
