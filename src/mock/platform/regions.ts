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
