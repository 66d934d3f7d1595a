export const LEGACY_VERSION = "2.3.0";

export const ignitionVersions = [
  LEGACY_VERSION,
  "3.0.0",
  "3.1.0",
  "3.2.0",
  "3.3.0",
  "3.4.0",
  "3.5.0",
  "3.6.0",
] as const;

export type IgnitionVersion = (typeof ignitionVersions)[number];
