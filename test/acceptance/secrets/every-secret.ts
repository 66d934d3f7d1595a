// A configuration that sets or reads every secret. The test fails until a new sensitive attribute has a place here.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { seedGateway, throwawayCertificate } from "../../services/appgw/set-up";
import { NODE_FLAVOR, seedCluster } from "../../services/kubernetes/seed";
import { UBUNTU } from "../../support/cloud";
import { seedManaged } from "../../support/managed";
import { generateKey } from "../../support/sshd-keys";
import { PROXY_LOGIN, startHttpProxy } from "../../support/sshd-proxies";
import { newMark } from "./marks";

/** An expression in Terraform's JSON syntax. */
export const ref = (expression) => `\${${expression}}`;

/** Commands print their secret, and then fail unless this file is in the home directory. */
export const HEALTHY = "healthy";

const script = () => `#!/bin/sh\necho "${newMark()}"\n`;
const writeOnly = (name, value) => ({ [`${name}_wo`]: value, [`${name}_wo_version`]: ref("var.round") });

/** The blocks by `KIND.TYPE.NAME`, with secrets as plain values, and by name the secrets that only files hold. */
export async function everySecret(mock, sshd, endpoint) {
  const inFiles = new Map();
  const place = (name, value = newMark()) => inFiles.set(name, value).get(name);
  const { defaults, ...onHosts } = await hosts(sshd, place);
  const blocks = {
    "provider.frostmoln.default": { api_endpoint: endpoint, api_key: mock.apiKey, ssh: defaults },
    ...(await signIn(mock, sshd, endpoint, place)),
    ...(await platform(mock, place)),
    ...onHosts,
  };
  return { blocks, inFiles };
}

async function signIn(mock, sshd, endpoint, place) {
  const credentials = await mock.control("POST", "/logins", { lifetime: 3600 });
  place("the login's access token", credentials.access_token);
  place("the login's refresh token", credentials.refresh_token);
  const cli_config_path = join(sshd.directory, "fm.yaml");
  writeFileSync(cli_config_path, JSON.stringify({ credentials }), { mode: 0o600 });
  return {
    "provider.frostmoln.user": { alias: "user", api_endpoint: endpoint, cli_config_path },
    "resource.frostmoln_api_key.it": { provider: "frostmoln.user", name: "it" },
  };
}

async function platform(mock, place) {
  const { gateway_id, listener_id, pool_id, vpc_id, subnet_id } = await seedGateway(mock);
  await mock.seed("containerRegistries");
  const broker = await seedManaged(mock, "messagingInstances");
  const machine = { flavor_id: "gp1.small", image_id: UBUNTU, vpc_id };
  const instance = {
    ...machine,
    subnet_id,
    security_groups: [(await mock.seed("securityGroups", { vpcId: vpc_id })).id],
  };
  const cluster = { vpc_id, subnet_id, initial_node_pool: { flavor_id: NODE_FLAVOR } };
  const { chain_pem, private_key_pem } = throwawayCertificate();

  async function clusterWith(user) {
    const { id } = await seedCluster(mock, { name: Object.keys(user).at(-1) });
    const kubeconfig = JSON.stringify({
      contexts: [{ name: "it", context: { cluster: "it", user: "it" } }],
      clusters: [{ name: "it", cluster: { server: "https://cluster.example" } }],
      users: [{ name: "it", user }],
    });
    await mock.patch("kubernetesClusters", id, { kubeconfig });
    return { id };
  }

  return {
    "resource.frostmoln_instance.plain": {
      ...instance,
      name: "plain",
      user_data: script(),
      console_password: newMark(),
    },
    "resource.frostmoln_instance.wo": {
      ...instance,
      name: "wo",
      ...writeOnly("user_data", script()),
      ...writeOnly("console_password", newMark()),
    },
    "resource.frostmoln_launch_template.plain": { ...machine, name: "plain", user_data: script() },
    "resource.frostmoln_launch_template.wo": { ...machine, name: "wo", ...writeOnly("user_data", script()) },

    "resource.frostmoln_appgw_certificate.plain": { gateway_id, name: "plain", ...throwawayCertificate() },
    "resource.frostmoln_appgw_certificate.wo": {
      gateway_id,
      name: "wo",
      chain_pem,
      ...writeOnly("private_key_pem", private_key_pem),
    },
    "resource.frostmoln_appgw_route.it": {
      gateway_id,
      listener_id,
      backend_pool_id: pool_id,
      name: "it",
      path: "/",
      request_headers_set: { "X-In": newMark() },
      response_headers_set: { "X-Out": newMark() },
    },

    "resource.frostmoln_container_registry_cache.plain": { upstream: "ghcr", username: "me", password: newMark() },
    "resource.frostmoln_container_registry_cache.wo": {
      upstream: "quay",
      username: "me",
      ...writeOnly("password", newMark()),
    },
    "resource.frostmoln_container_registry_credential.it": { name: "it" },
    "ephemeral.frostmoln_container_registry_credential.it": {},

    "resource.frostmoln_kubernetes_cluster.plain": { ...cluster, name: "plain" },
    "resource.frostmoln_kubernetes_cluster.unstored": { ...cluster, name: "unstored", store_kubeconfig: false },
    "data.frostmoln_kubernetes_cluster_kubeconfig.it": await clusterWith({ token: newMark() }),
    "ephemeral.frostmoln_kubernetes_cluster_kubeconfig.made": { id: ref("frostmoln_kubernetes_cluster.unstored.id") },
    "ephemeral.frostmoln_kubernetes_cluster_kubeconfig.it": await clusterWith({
      token: newMark(),
      "client-key-data": btoa(place("a kubeconfig's client key")),
    }),

    "resource.frostmoln_messaging_user.plain": { instance_id: broker.id, name: "plain" },
    "resource.frostmoln_messaging_user.unstored": { instance_id: broker.id, name: "unstored", store_password: false },
    "ephemeral.frostmoln_messaging_user.it": { id: ref("frostmoln_messaging_user.unstored.id") },

    "resource.frostmoln_s3_credential.it": { name: "it" },
    "ephemeral.frostmoln_s3_credential.it": {},

    "resource.frostmoln_secret.plain": { name: "plain", secret_value: newMark() },
    "resource.frostmoln_secret.wo": { name: "wo", ...writeOnly("secret_value", newMark()) },
    // It has no sensitive attribute, but the reply that it reads has the value.
    "data.frostmoln_secret.it": { id: (await mock.seed("secrets", { name: "listed", secretValue: newMark() })).id },
    "ephemeral.frostmoln_secret.it": { id: (await mock.seed("secrets", { name: "read", secretValue: newMark() })).id },
  };
}

async function hosts(sshd, place) {
  const { host, port, user } = sshd;
  const proxyPasswords = [];
  const proxy = await startHttpProxy(undefined, proxyPasswords);
  onTestFinished(proxy.stop);

  /** Through the proxy, and through the server as its own bastion, with secrets that no other block has. */
  async function login() {
    const [passphrase, proxyPassword] = [newMark(), newMark()];
    const newKey = () =>
      generateKey(join(sshd.directory, crypto.randomUUID()), "ed25519", ["-N", passphrase, "-a", "1"]);
    const [key, bastionKey] = await Promise.all([newKey(), newKey()]);
    for (const { publicKey } of [key, bastionKey]) sshd.authorize(publicKey);
    proxyPasswords.push(proxyPassword);
    return {
      port,
      user,
      timeout: ref("var.ssh_timeout"),
      password: newMark(),
      sudo_password: newMark(),
      private_key: key.privateKey,
      private_key_passphrase: passphrase,
      host_key: sshd.hostKeys[0].publicKey,
      bastion_host: host,
      bastion_host_key: sshd.hostKeys[0].publicKey,
      bastion_password: newMark(),
      bastion_private_key: bastionKey.privateKey,
      proxy_host: host,
      proxy_port: proxy.port,
      proxy_user_name: PROXY_LOGIN.user,
      proxy_user_password: proxyPassword,
    };
  }
  const ssh = async () => ({ ssh: { host, ...(await login()) } });

  function onHost(name) {
    writeFileSync(join(sshd.home, name), place(`the host's file ${name}`));
    return name;
  }
  const thenFail = `test -e ~/${HEALTHY}`;
  const printing = () => ({
    inline: ['echo "$TOKEN"', 'echo "$TOKEN" >&2', thenFail],
    environment_wo: { TOKEN: newMark() },
  });

  return {
    defaults: await login(),
    "resource.frostmoln_file.it": {
      destination: "written",
      ...writeOnly("content", newMark()),
      validate: `cat %s; ${thenFail}`,
      ...(await ssh()),
    },
    "resource.frostmoln_file_block.it": {
      destination: "shared",
      name: "it",
      content: "",
      create_file: true,
      ...(await ssh()),
    },
    "resource.frostmoln_directory.it": { destination: "directory", ...(await ssh()) },
    "resource.frostmoln_symlink.it": { destination: "link", target: "directory", ...(await ssh()) },
    "resource.frostmoln_remote_exec.it": { ...printing(), environment_wo_version: ref("var.round"), ...(await ssh()) },
    "resource.frostmoln_remote_exec.quiet": {
      inline: [`cat ${onHost("printed")}`, thenFail],
      sensitive_output: true,
      ssh: { host },
    },
    "data.frostmoln_file.it": { path: onHost("stored"), ...(await ssh()) },
    "ephemeral.frostmoln_file.it": { path: onHost("unstored"), ...(await ssh()) },
    "ephemeral.frostmoln_tunnel.it": { remote_host: host, remote_port: port, ...(await ssh()) },
    "action.frostmoln_remote_exec.it": { ...printing(), ...(await ssh()) },
  };
}
