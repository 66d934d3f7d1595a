import { homedir } from "node:os";

/** A path on this machine as Terraform reads it: `~/` is the home directory, and a trailing slash stays. */
export const localPath = (path: string): string => path.replace(/^~(?=\/|$)/, homedir);
