// What databases, caches, brokers and web servers have in common. This folder has no types of its own.
export * from "./attributes";
export * from "./backups";
export * from "./export-rules";
export * from "./service";
export * from "./sizes";
