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
