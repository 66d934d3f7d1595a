import { inProcess, ref } from "../../support/in-process";

export const [BALANCER, LISTENER, POOL, MEMBER, MONITOR] = [
  "load_balancer",
  "lb_listener",
  "lb_pool",
  "lb_member",
  "lb_health_monitor",
].map((type) => `frostmoln_${type}.it`);

/** `stack(changes)` gives a balancer with one of each part. A change of null leaves that part out. */
export async function withStack(settings = {}) {
  const setUp = await inProcess(settings);
  const vpc = await setUp.mock.seed("vpcs");
  const subnet = await setUp.mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const load_balancer_id = ref(`${BALANCER}.id`);
  const inPool = { load_balancer_id, pool_id: ref(`${POOL}.id`) };
  const usual = {
    [BALANCER]: { name: "front", vpc_id: vpc.id, subnet_id: subnet.id },
    [LISTENER]: { load_balancer_id, name: "in", protocol: "tcp", protocol_port: 80, allowed_cidrs: ["0.0.0.0/0"] },
    [POOL]: { load_balancer_id, name: "out", protocol: "tcp", lb_algorithm: "source_ip_port" },
    [MEMBER]: { ...inPool, address: "10.0.1.50", protocol_port: 8080 },
    [MONITOR]: { ...inPool, type: "http" },
  };
  const stack = (changes = {}) =>
    Object.fromEntries(
      Object.entries(usual)
        .filter(([address]) => changes[address] !== null)
        .map(([address, values]) => [address, { ...values, ...changes[address] }]),
    );
  const alone = (values = {}) => ({ [BALANCER]: { ...usual[BALANCER], ...values } });
  return { ...setUp, stack, alone, vpc, subnet, idOf: (address) => setUp.tf.attributes(address).id };
}
