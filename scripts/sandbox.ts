import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";

/** Nothing listens here, so a run that forgets its mock fails instead of reaching the real API. */
export const DEAD_ENDPOINT = "http://127.0.0.1:1/api";

/**
 * An environment for Terraform that shares nothing with the user's own: an empty home, and a CLI configuration
 * that maps source addresses to the directories of their executables.
 */
export function sandboxEnvironment(home: string, overrides: Record<string, string>, mirror?: string) {
  mkdirSync(home, { recursive: true });
  const lines = Object.entries(overrides).map(([source, directory]) => `"${source}" = ${JSON.stringify(directory)}`);
  // With no mirror to look in, init fails offline instead of asking a registry.
  const installation = `dev_overrides {\n${lines.join("\n")}\n}\nfilesystem_mirror {\npath = ${JSON.stringify(mirror ?? home)}\n}`;
  writeFileSync(join(home, "terraform.rc"), `provider_installation {\n${installation}\n}\n`);
  return {
    PATH: `${dirname(process.execPath)}${delimiter}${process.env.PATH}`,
    HOME: home,
    CHECKPOINT_DISABLE: "1",
    TF_IN_AUTOMATION: "1",
    TF_INPUT: "0",
    TF_CLI_CONFIG_FILE: join(home, "terraform.rc"),
    FROSTMOLN_API_ENDPOINT: DEAD_ENDPOINT,
  };
}
