import { join, resolve } from "node:path";

export const ROOT = resolve(__dirname, "..");
/** Where tools that the machine lacks are installed. */
export const TOOLS = join(ROOT, ".tools");
export const EXECUTABLE = "terraform-provider-frostmoln";
