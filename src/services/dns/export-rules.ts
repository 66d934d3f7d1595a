import { exportRules } from "../../engine";
import { dnsRecord } from "./record";

export const rules = [
  exportRules(dnsRecord, {
    leftOut: ({ state: { name, type } }) =>
      (type === "SOA" || (type === "NS" && name === "@")) && "the platform makes it with the zone",
    label: ["name", "type"],
    holds: { records: "address" },
    arguments: ({ state, parent }) => (state.ttl === parent?.state.ttl ? { ttl: null } : {}),
  }),
];
