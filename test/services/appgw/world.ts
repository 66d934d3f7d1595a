import { inProcess } from "../../support/in-process";
import { seedGateway } from "./set-up";

/** Terraform in process, beside a seeded gateway. */
export async function withGateway(settings = {}) {
  const world = await inProcess(settings);
  const { tf, mock } = world;
  const seeded = await seedGateway(mock);
  const { gateway_id } = seeded;
  return {
    ...world,
    ...seeded,
    gateway: () => mock.object("applicationGateways", gateway_id),
    /** Someone else's request, by its path under the gateway. */
    call: (method, path, body = undefined) =>
      mock.call(method, `/api/v1/tenants/${mock.tenantId}/application-gateways/${gateway_id}${path}`, body),
    /** Configures blocks that belong to the gateway. */
    parts: (blocks) =>
      tf.configure(Object.fromEntries(Object.entries(blocks).map(([at, values]) => [at, { gateway_id, ...values }]))),
  };
}
