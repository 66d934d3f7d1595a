// What databases, caches, brokers and web servers have in common.
export { backupFields, DAILY, LEAST_RETENTION } from "./backup-policy";
export { instanceFields, instanceStore, newInstance, type Offer, startUp } from "./create";
export { checkRunning, checkUpdate, instanceList, instanceUpdateFields, isOnlyTags } from "./edit";
export { hostname, instanceWire, labelOf, type Managed, speaksOldNames, statusOf, typeNames } from "./instance";
export { patchFields, patchInstance, seedFields, seedInstance } from "./outside";
export { answerResize, checkGrowth, gigabytes, sized } from "./storage";
