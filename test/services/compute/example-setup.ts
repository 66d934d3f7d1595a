import { PUBLIC_KEY } from "../../support/cloud";

export async function setUp({ tf, mock }) {
  tf.write("deploy.pub", `${PUBLIC_KEY}\n`);
  const { id, ports } = await mock.seed("instances", { name: "router" });
  tf.write("compute.auto.tfvars.json", JSON.stringify({ router: { instance_id: id, port_id: ports[0].portId } }));
}
