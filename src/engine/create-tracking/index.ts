// Makes sure that whatever a create makes ends up in state or is named in an error, and that nothing else does.
// docs/architecture.md has the table of what the platform answers against what is then done.
export { trackCreate } from "./send";
export { awaitStored, isUnfinishedCreate, resolveStored, STILL_RUNNING } from "./stored-entry";
export { noteDeleted } from "./tracker";
