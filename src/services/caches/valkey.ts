import { lookupOf } from "../../engine";
import { changeSettings, managedService } from "../managed/shared";
import { cacheAttributes, cacheDeclaration, planCache, resizeCache } from "./cache";

export const valkey = managedService({
  ...cacheDeclaration,
  noun: "Valkey instance",
  doc: "A Valkey server that the platform runs in one of your subnets.",
  software: "valkey",
  loses: "all its data",
  attributes: cacheAttributes("Valkey", "8.1", ["rdb", "aof", "rdb+aof", "none"]),
  plan: planCache,
  async update(update) {
    await resizeCache(update);
    await changeSettings(update, ["name"]);
  },
});

export const valkeyLookup = lookupOf(valkey, {
  doc: "Finds a Valkey instance by its ID.",
  omit: ["storage_gb", "size_bytes"],
  emptyTags: true,
});
