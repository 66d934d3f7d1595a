export interface Image {
  id: string;
  name: string;
  osDistro?: string;
  osVersion?: string;
  minDisk: number;
  minRam: number;
  status: string;
  createdAt: string;
}

export const GIB = 2 ** 30;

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

export function image(serial: number, name: string, osDistro?: string, osVersion?: string, status = "active"): Image {
  const id = `11111111-0000-4000-8000-${String(serial).padStart(12, "0")}`;
  return { id, name, osDistro, osVersion, minDisk: 10, minRam: 512, status, createdAt: "2026-01-01T00:00:00Z" };
}

export const DEFAULT_IMAGE = image(1, "ubuntu-24.04", "ubuntu", "24.04");

export const PUBLIC_IMAGES = [
  DEFAULT_IMAGE,
  image(2, "ubuntu-22.04", "ubuntu", "22.04"),
  image(3, "debian-12", "debian", "12"),
  image(4, "flatcar-stable", "flatcar", "stable"),
  image(5, "ubuntu-20.04", "ubuntu", "20.04", "deactivated"),
];

export const DEFAULT_ZONE = "falkenberg";

export const REGIONS = [
  {
    id: "sweden",
    name: "Sweden",
    description: "The default region",
    country: "SE",
    status: "active",
    isDefault: true,
    availabilityZones: [
      { id: DEFAULT_ZONE, name: DEFAULT_ZONE, city: "Falkenberg", status: "active", isDefault: true },
      { id: "mock-b", name: "mock-b", city: "Mock", status: "active", isDefault: false },
    ],
  },
];

export const isZone = (id: string) => REGIONS.some((region) => region.availabilityZones.some((zone) => zone.id === id));

function tier(sortOrder: number, key: string, name: string, status: string, iops?: number, throughput?: number) {
  const listing = { key, name, description: `${name} block storage`, status, isDefault: sortOrder === 1 };
  return { listing: { ...listing, pricingTierKey: `block-${key}`, sortOrder }, iops, throughput };
}

export type VolumeTier = ReturnType<typeof tier>;

export const VOLUME_TIERS = [
  tier(1, "ssd", "SSD", "offered", 3000, 125),
  tier(2, "hdd", "HDD", "offered"),
  tier(3, "nvme", "NVMe", "coming_soon"),
  tier(4, "archive", "Archive", "unavailable"),
];
