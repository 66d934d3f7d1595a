import * as v from "valibot";
import type { Api } from "../../api/api";
import { sameId } from "../../api/ids";
import { listAll } from "../../api/paging";
import { text } from "../../api/shapes";
import { type Config, type Created, isBlank, type KnownSoFar } from "../../engine";
import type { UserDataOptions } from "../../userdata/check-user-data";
import { lacksLoginUser } from "./images";
import type { Attributes, Networks } from "./instance-attributes";
import { documentOf } from "./user-data-checks";

/** What the platform adds to the user data of this instance. */
export function platformAdditions(config: Config<Attributes>): UserDataOptions {
  const hasSshKeys = !isBlank(config.ssh_key_names);
  const hasPassword = !isBlank(config.console_password) || !isBlank(config.console_password_wo);
  return { hasSshKeys, platformMerges: hasSshKeys || hasPassword || Boolean(config.instance_access) };
}

export async function verifyPassword(wanted: KnownSoFar<Attributes>, api: Api) {
  const { image_id } = wanted;
  const at = (["console_password", "console_password_wo_version"] as const).find(
    (name) => wanted[name] !== null && wanted[name] !== "",
  );
  if (!at || !image_id || !(await lacksLoginUser(image_id, api))) return {};
  return {
    [at]: `It cannot tell which user logs in to the image ${image_id}. Remove the password, or give the image a default_user.`,
  };
}

const gateways = { path: "/gateways", key: "gateways", item: v.object({ vpcId: text }) };

/** What only the new machine shows: which image it runs, and whether its VPC has a way out. */
export async function reviewFirstBoot({
  input,
  settled,
  api,
  warn,
  log,
}: Created<Attributes, Networks>): Promise<void> {
  const document = documentOf(input);
  const found = document && (await settled());
  if (!found) return;
  const { name, shown } = found;
  const { checkUserData, needsNetwork } = await import("../../userdata/check-user-data");
  const options = platformAdditions(input);
  const planned = new Set(checkUserData(document.text, options).map(({ summary }) => summary));
  for (const { summary, detail } of checkUserData(document.text, { ...options, imageName: shown.image_name ?? "" })) {
    if (!planned.has(summary)) warn(summary, `${document.name}: ${detail}`);
  }

  const vpcId = input.vpc_id || shown.vpc_id;
  if (!vpcId || !needsNetwork(document.text)) return;
  const inVpc = await listAll(api, { ...gateways, query: { vpcId } }).catch((error: Error) =>
    log("debug", error.message),
  );
  if (!inVpc || inVpc.some((gateway) => sameId(gateway.vpcId, vpcId))) return;
  warn(
    "The user data needs the network, and the VPC has no gateway",
    `${document.name} of "${name}" installs or downloads something at first boot, but VPC ${vpcId} has neither internet nor DNS, so that fails on the machine. Add a frostmoln_gateway, name it in the instance's depends_on, and replace the instance.`,
  );
}
