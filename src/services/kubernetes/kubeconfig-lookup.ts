import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import {
  checkId,
  computed,
  ephemeralLookup,
  type Input,
  idType,
  lookup,
  nullableString,
  optionalComputed,
  requireOneSelector,
  string,
  theOneNamed,
} from "../../engine";
import { clusters } from "./cluster-attributes";
import { fetchKubeconfig } from "./kubeconfig";
import { kubeconfigParts } from "./kubeconfig-parts";

const attributes = {
  id: optionalComputed(idType, "ID of the cluster. Set this or `name`.", { check: checkId }),
  name: optionalComputed(string, "Name of the cluster. It is an error if several have this name."),
  endpoint: computed(nullableString, "URL of the Kubernetes API."),
  kubeconfig: computed(string, "The admin's kubeconfig, as YAML.", { sensitive: true }),
};

async function readKubeconfig({ id, name }: Input<typeof attributes>, api: Api) {
  const selector = { noun: "Kubernetes cluster", id, name };
  requireOneSelector(selector);
  const found = id ? await clusters.get(api, { id }) : theOneNamed(await clusters.findAll(api), selector);
  const { endpoint, kubeconfig } = await fetchKubeconfig(api, found.id).catch((error: unknown) => {
    const isEarly = error instanceof ApiError && error.facts.status === 409;
    throw isEarly ? error.with(`The cluster's status is ${found.status}. Try again once it is running.`) : error;
  });
  const own = found.shown.endpoint ?? null;
  if (endpoint && own && endpoint !== own) {
    throw new ApiError(`The cluster is at ${own}, but the platform gave a kubeconfig for ${endpoint}. Try again.`);
  }
  return { id: found.id, name: found.name ?? "", endpoint: endpoint ?? own, kubeconfig };
}

export const kubeconfigLookup = lookup({
  noun: "the kubeconfig",
  doc: "The admin's kubeconfig of a Kubernetes cluster. It is stored in state, and cannot be revoked.",
  notes: "To read the kubeconfig without storing it, use the ephemeral resource of the same name.",
  attributes,
  read: readKubeconfig,
});

const withParts = {
  ...attributes,
  host: computed(nullableString, "URL of the server in the kubeconfig."),
  cluster_ca_certificate: computed(nullableString, "The cluster's CA certificate, as PEM."),
  client_certificate: computed(nullableString, "The admin's certificate as PEM, if the kubeconfig has one."),
  client_key: computed(nullableString, "The key of that certificate, as PEM.", { sensitive: true }),
  token: computed(nullableString, "The admin's token, if the kubeconfig has one.", { sensitive: true }),
};

const NO_PARTS = { host: null, cluster_ca_certificate: null, client_certificate: null, client_key: null, token: null };

export const ephemeralKubeconfig = ephemeralLookup({
  noun: "the kubeconfig",
  doc: "The admin's kubeconfig of a Kubernetes cluster, both as YAML and as separate attributes.",
  notes: `\`host\`, \`cluster_ca_certificate\`, \`client_certificate\`, \`client_key\` and \`token\` match the arguments of the \`kubernetes\` and \`helm\` providers. Pass all five: those that the kubeconfig lacks are null.

Set \`store_kubeconfig = false\` on the cluster too, or the cluster's resource still stores the kubeconfig in state.`,
  attributes: withParts,
  async read(input, api, { warn }) {
    const whole = await readKubeconfig(input, api);
    const parts = await kubeconfigParts(whole.kubeconfig);
    if (parts) return { ...whole, ...parts };
    warn(
      `The kubeconfig of the cluster "${whole.name}" cannot be split into parts`,
      "It is not YAML whose current context has a token or a client key, so the credentials are null. Use kubeconfig as a whole.",
    );
    // A provider without a host would turn to a default cluster.
    return { ...whole, ...NO_PARTS, host: whole.endpoint };
  },
});
