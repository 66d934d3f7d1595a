import { version } from "../version";

const HELP = `terraform-provider-frostmoln ${version}

This is a plugin: Terraform and OpenTofu start it themselves. By hand it offers:

  install [--dir DIR]    Put the provider where "terraform init" finds it offline
  mock [--port N] [--latency MS] [--operation-time MS]
                         Serve a mock Frostmoln API on loopback, to test modules against
  --debug                Serve a debugger session, and print TF_REATTACH_PROVIDERS
  --version              Print the version
  --help                 Print this text`;

export async function runCommand([command, ...args]: string[]): Promise<void> {
  if (command === "--version" || command === "-version" || command === "-v") return console.log(version);
  if ([command, ...args].some((word) => word === "--help" || word === "-h") || command === "help") {
    return console.log(HELP);
  }
  if (command === "install") return (await import("./install-command")).runInstallCommand(args);
  if (command === "mock") return (await import("./mock-command")).runMockCommand(args);
  throw new Error(
    `${command === undefined ? "nothing to do" : `unknown command ${JSON.stringify(command)}`}\n\n${HELP}`,
  );
}
