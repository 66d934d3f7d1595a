import { late, raise } from "../../platform/refusal";
import { GIB } from "../../platform/sizes";

function flavor(name: string, vcpus: number, memory: number, disk: number, status = "active", successorId = "") {
  const family = name.slice(0, 2);
  return {
    id: name,
    name,
    vcpus,
    memory,
    disk,
    diskBytes: disk * GIB,
    category: { gp: "general", co: "compute" }[family],
    family,
    generation: Number(name[2]),
    status,
    successorId,
    baseVcpuRatio: family === "co" ? 1 : 0.25,
    vcpuMultiplier: family === "co" ? 1.5 : 1,
  };
}

export type Flavor = ReturnType<typeof flavor>;

export const FLAVORS = [
  flavor("gp1.small", 1, 2048, 20),
  flavor("gp1.medium", 2, 4096, 40),
  flavor("gp1.large", 4, 8192, 80),
  flavor("co1.large", 8, 8192, 80),
  flavor("mo1.large", 4, 32768, 80, "preview"),
  flavor("gp0.medium", 2, 4096, 40, "deprecated", "gp1.medium"),
  flavor("gp0.small", 1, 1024, 10, "retired", "gp1.small"),
];

/** The platform accepts such a request, and then fails its operation. */
export const unusable = (message: string) => late(400, "VALIDATION_ERROR", message);

export function usableFlavor(id: string): Flavor {
  const flavor = FLAVORS.find((each) => each.id === id) ?? raise(unusable(`flavor ${id} not found`));
  return flavor.status === "retired" ? raise(unusable(`flavor ${id} is retired`)) : flavor;
}
