// Installs the CLIs ahead of the tests, which would otherwise wait for them.
import { findCli } from "../scripts/tools/terraform";

async function main(): Promise<void> {
  for (const cli of ["newest", "1.10", "1.11", "tofu"] as const) await findCli(cli);
}

main();
