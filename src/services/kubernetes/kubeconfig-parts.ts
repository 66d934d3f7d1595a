import * as v from "valibot";
import { many, textOrNull } from "../../api/shapes";

const base64Pem = v.pipe(
  textOrNull,
  v.transform((data) => data && Buffer.from(data, "base64").toString()),
);

const Kubeconfig = v.object({
  "current-context": textOrNull,
  contexts: many(v.object({ name: v.string(), context: v.object({ cluster: v.string(), user: v.string() }) })),
  clusters: many(
    v.object({ name: v.string(), cluster: v.object({ server: v.string(), "certificate-authority-data": base64Pem }) }),
  ),
  users: many(
    v.object({
      name: v.string(),
      user: v.object({ token: textOrNull, "client-certificate-data": base64Pem, "client-key-data": base64Pem }),
    }),
  ),
});

/** The server and the credentials of the current context. Undefined if it has none, or cannot be read. */
export async function kubeconfigParts(text: string) {
  const { parse } = await import("yaml");
  let file: v.InferOutput<typeof Kubeconfig>;
  try {
    file = v.parse(Kubeconfig, parse(text, { logLevel: "error" }));
  } catch {
    // A parser's message quotes the text, which is a secret.
    return undefined;
  }
  const current = file["current-context"] ?? (file.contexts.length === 1 ? file.contexts[0]?.name : null);
  const context = file.contexts.find(({ name }) => name === current)?.context;
  const cluster = file.clusters.find(({ name }) => name === context?.cluster)?.cluster;
  const user = file.users.find(({ name }) => name === context?.user)?.user;
  if (!cluster || !(user?.token || user?.["client-key-data"])) return undefined;
  return {
    host: cluster.server,
    cluster_ca_certificate: cluster["certificate-authority-data"],
    client_certificate: user["client-certificate-data"],
    client_key: user["client-key-data"],
    token: user.token,
  };
}
