import { messageOf } from "./runtime/errors";

const MAGIC_COOKIE = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

const loadProvider = async () => (await import("./provider")).frostmoln;
const loadServices = () => import("./services");

async function main(args: string[]): Promise<void> {
  const debugging = args[0] === "--debug" || args[0] === "-debug";
  const launchedByTerraform = args.length === 0 && process.env.TF_PLUGIN_MAGIC_COOKIE === MAGIC_COOKIE;
  if (!debugging && !launchedByTerraform)
    return (await import("./cli/run-command")).runCommand(args, loadProvider, loadServices);

  const { serveDebugger, serveTerraform } = await import("./plugin/serve");
  const frostmoln = await loadProvider();
  return debugging ? serveDebugger(frostmoln) : serveTerraform(frostmoln);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`terraform-provider-frostmoln: ${messageOf(error)}`);
  process.exit(1);
});
