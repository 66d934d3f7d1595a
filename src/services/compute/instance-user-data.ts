import type { Writing } from "../../engine/object-type";
import type { PlatformProvider } from "../../engine/platform";
import { type Config, type Context, type Input, isBlank, type Report, UNKNOWN } from "../../framework";
import { gatewaysOf } from "../network/gateways";
import type { Attributes } from "./instance-attributes";
import type { Instance } from "./instances";

function documentOf({ user_data, user_data_wo }: Config<Attributes>) {
  const text = user_data_wo ?? user_data;
  return text && text !== UNKNOWN ? { name: user_data_wo === null ? "user_data" : "user_data_wo", text } : undefined;
}

const platformMerges = (config: Config<Attributes>): boolean =>
  Boolean(config.instance_access) ||
  !(isBlank(config.ssh_key_names) && isBlank(config.console_password) && isBlank(config.console_password_wo));

/** For a machine that is about to be made. One that runs is never held up by its user data. */
export async function reportUserData(
  config: Config<Attributes>,
  context: Context<Attributes, PlatformProvider> & Report<Attributes>,
): Promise<void> {
  const document = documentOf(config);
  if (!document) return;
  const { checkUserData } = await import("../../userdata/check-user-data");
  const report = context.provider.platform.strictUserData ? context.error : context.warn;
  for (const { summary, detail } of checkUserData(document.text, { platformMerges: platformMerges(config) })) {
    report(summary, `${document.name}: ${detail}`);
  }
}

/** What only the new machine shows: which image it runs, and whether its VPC has a way out. */
export async function reviewFirstBoot(
  instance: Instance,
  input: Input<Attributes>,
  { api, warn, log }: Writing<Attributes>,
): Promise<void> {
  const document = documentOf(input);
  if (!document) return;
  const { checkUserData, needsNetwork } = await import("../../userdata/check-user-data");
  const options = { platformMerges: platformMerges(input) };
  const planned = new Set(checkUserData(document.text, options).map(({ summary }) => summary));
  for (const { summary, detail } of checkUserData(document.text, {
    ...options,
    imageName: instance.image?.name ?? "",
  })) {
    if (!planned.has(summary)) warn(summary, `${document.name}: ${detail}`);
  }

  const vpcId = input.vpc_id || instance.networks[0]?.networkId;
  if (!vpcId || !needsNetwork(document.text)) return;
  const gateways = await gatewaysOf(api, vpcId).catch((error: Error) => log("debug", error.message));
  if (gateways?.length !== 0) return;
  warn(
    "The user data needs the network, and the VPC has no gateway",
    `${document.name} of "${instance.name}" installs or downloads something at first boot, but VPC ${vpcId} has neither internet nor DNS, so that fails on the machine. Add a frostmoln_gateway, name it in the instance's depends_on, and replace the instance.`,
  );
}
