import { gzipSync } from "node:zlib";
import { seedManaged, seedPlace } from "../../support/managed";

export const seedServer = async (mock, fields = {}) =>
  (await seedManaged(mock, "webServers", { type: "nginx", ...fields })).id;

const webServer = (name, version) => ({
  failureReason: /no room|rejected the config/,
  kind: "webServers",
  seen: { config: ({ typeConfig }) => typeConfig },
  olderState: ({ flavor_id, ...others }, version) => ({
    ...others,
    [version === 0 ? "flavor" : "flavor_id"]: flavor_id,
  }),
  setUp: async (mock) => ({
    values: {
      name,
      version,
      flavor_id: "web.gp1.small",
      storage_gb: 20,
      config: { gzip: "on" },
      ...(await seedPlace(mock)),
    },
    updates: { storage_gb: 40, name: `${name}-renamed`, config: { spaFallback: "true" }, public: true },
    refused: { flavor_id: "web.gp1.medium", storage_gb: 10, tls_enabled: false },
    replacements: { php_enabled: true },
  }),
});

export default {
  nginx_instance: webServer("nginx", "1.31"),
  apache_instance: webServer("apache", "2.4"),
  webserver_domain: {
    kind: "webDomains",
    setUp: async (mock) => ({
      values: { instance_id: await seedServer(mock), domain_name: "www.example.com" },
      updates: {},
      replacements: { domain_name: "example.com", is_default: true },
    }),
  },
  webserver_deployment: {
    // It has no `kind`, since the platform keeps every earlier deploy as history.
    find: (mock, { deploy_id }) => mock.object("webDeploys", deploy_id).catch(() => undefined),
    erase: (mock, { deploy_id }) => mock.remove("webDeploys", deploy_id),
    onlyOne: true,
    failureReason: "workflow failed",
    runsAgain: true,
    outlivesDestroy: true,
    untested: { source_archive: "the platform sees only its content, which the service's own tests change" },
    setUp: async (mock, { file }) => ({
      values: { instance_id: await seedServer(mock), source_archive: file("site.tar.gz", gzipSync("one")) },
      drift: ({ deploy_id }) => mock.patch("webDeploys", deploy_id, { tags: { kept: "drifted" } }),
      updates: {},
    }),
  },
};
