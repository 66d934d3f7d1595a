import { onTestFinished } from "vitest";
import { startMock } from "../../src/mock/server";
import { mockControl } from "./mock-control";
import { workspace } from "./terraform";

export const UBUNTU = "11111111-0000-4000-8000-000000000001";
export const DEBIAN = "11111111-0000-4000-8000-000000000003";
export const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER test";
export const WEB = "frostmoln_instance.web";

/** A mock for the current test, and a Terraform workspace that is pointed at it. */
export async function cloud({ cli = "default", ...settings } = {}) {
  const server = await startMock({ operationTime: 0, ...settings });
  onTestFinished(() => server.close());
  const tf = workspace({ cli, env: { FROSTMOLN_API_ENDPOINT: server.endpoint, FROSTMOLN_API_KEY: server.apiKey } });
  const mock = { ...server, ...mockControl(server.controlUrl) };
  /** Writes the configuration and applies it. */
  const deploy = (...blocks) => {
    tf.configure(blocks.join("\n"));
    return tf.apply();
  };
  return { tf, mock, deploy };
}

/** An HCL expression, where a plain value would be written as JSON. */
export const expression = (text) => ({ expression: text });

const literal = (value) => value?.expression ?? JSON.stringify(value).replace(/([$%])\{/g, "$1$1{");

/** A resource block. Arguments that are undefined are left out, and `extra` is HCL. */
export function resource(address, values, extra = "") {
  const [type, name] = address.split(".");
  const lines = Object.entries(values).flatMap(([key, value]) =>
    value === undefined ? [] : `  ${key} = ${literal(value)}`,
  );
  return `resource "${type}" "${name}" {\n${lines.join("\n")}\n${extra}\n}\n`;
}

export const instance = (values = {}, extra = "", address = WEB) =>
  resource(address, { name: "web", flavor_id: "gp1.small", image_id: UBUNTU, ...values }, extra);

export const providerBlock = (body) => `provider "frostmoln" {\n${body}\n}\n`;
export const defaultTags = (tags) => providerBlock(`default_tags {\ntags = ${literal(tags)}\n}`);
export const timeouts = (duration) =>
  `timeouts {\ncreate = "${duration}"\nupdate = "${duration}"\ndelete = "${duration}"\n}`;

/** A VPC with a subnet and two groups, made outside Terraform. `placement` are an instance's arguments to join it. */
export async function seedNetwork(mock) {
  const vpc = await mock.seed("vpcs", { name: "net" });
  const subnet = await mock.seed("subnets", { name: "net", vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const [group, other] = await mock.seed("securityGroups", { name: "group", count: 2 });
  const placement = { vpc_id: vpc.id, subnet_id: subnet.id, security_groups: [group.id] };
  const seedInstance = (body = {}) =>
    mock.seed("instances", { vpcId: vpc.id, subnetId: subnet.id, securityGroupIds: [group.id], ...body });
  return { vpc, subnet, group, other, placement, seedInstance };
}

/** The tags on one of the mock's objects, less the platform's stamps. */
export const tagsOn = (object) =>
  Object.fromEntries(
    Object.entries(object.tags ?? object.metadata ?? {}).filter(
      ([key]) => !/^frostmoln[_-]|^(request|customer|project)-id$/.test(key),
    ),
  );
