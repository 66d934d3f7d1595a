import type { PlatformProvider } from "../engine";
import type { Services } from "../export/catalog";
import type { AnyProvider } from "../framework/provider";
import { version } from "../version";

const HELP = `terraform-provider-frostmoln ${version}

This is a plugin: Terraform and OpenTofu start it themselves. By hand it offers:

  install [--dir DIR]    Put the provider where "terraform init" finds it offline
    --source HOST/NAMESPACE/TYPE
                         Under another address, to use it beside the vendor's provider
    --as-version X.Y.Z   Under another version, for modules that ask for the vendor's
    --platform OS_ARCH   Also for this platform, for "terraform providers lock". Repeatable
  check [--json]         Sign in, read the account with GETs only, and say whether the API is as we expect
  export DIR             Write the tenant as a Terraform project with import blocks, using GETs only
    --only NAME,...      Only these services or types, such as dns or frostmoln_vpc. Repeatable
    --tag KEY=VALUE      Only objects with this tag, and their children. Repeat it to ask for several
  mock [--port N] [--latency MS] [--operation-time MS]
                         Serve a mock Frostmoln API on loopback, to test modules against
  --debug                Serve a debugger session, and print TF_REATTACH_PROVIDERS
  --version              Print the version
  --help                 Print this text`;

export async function runCommand<P extends PlatformProvider>(
  [command, ...args]: string[],
  loadProvider: () => Promise<AnyProvider<P>>,
  loadServices: () => Promise<Services>,
): Promise<void> {
  if (command === "--version" || command === "-version" || command === "-v") return console.log(version);
  if ([command, ...args].some((word) => word === "--help" || word === "-h") || command === "help") {
    return console.log(HELP);
  }
  if (command === "install") return (await import("./install-command")).runInstallCommand(args);
  if (command === "check") return (await import("./check-command")).runCheckCommand(args, await loadProvider());
  if (command === "export") {
    return (await import("./export-command")).runExportCommand(args, await loadProvider(), await loadServices());
  }
  if (command === "mock") return (await import("./mock-command")).runMockCommand(args);
  throw new Error(
    `${command === undefined ? "nothing to do" : `unknown command ${JSON.stringify(command)}`}\n\n${HELP}`,
  );
}
