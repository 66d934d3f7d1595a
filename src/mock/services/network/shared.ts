// What other services may use. A port holds a subnet, a public IP attaches to a port, and stores take hooks.
export { addPort, findGroups, setGroups } from "./ports";
export { addPublicIp, attachPublicIp, detachPublicIp } from "./public-ips";
export type { Port, PublicIp, Rule, SecurityGroup, Subnet, Vpc } from "./records";
export { ports, publicIps, rules, securityGroups, subnets, vpcs } from "./records";
export { addRule } from "./security-group-rules";
export { addGroup, defaultGroup } from "./security-groups";
export { dnsDomain } from "./vpcs";
