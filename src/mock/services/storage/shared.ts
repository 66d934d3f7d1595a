// What other services may use.
export { type Volume, volumes } from "./records";
