// The platform makes an instance's DNS label from its name, and no two instances of a VPC can have one label.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { sameId } from "../../api/ids";
import { listAll } from "../../api/paging";
import { someText, textOrNull } from "../../api/shapes";
import { type Objection, type Plan, type Planning, perRun } from "../../engine";
import { type Attributes, Networks } from "./instance-attributes";

const labelOf = (name: string) =>
  name
    .replace(/[^A-Za-z\d]+/g, "-")
    .replace(/^-/, "")
    .slice(0, 63)
    .replace(/-$/, "")
    .toLowerCase();

const Labelled = v.object({ id: someText, name: textOrNull, hostname: textOrNull, ...Networks.entries });
type Labelled = v.InferOutput<typeof Labelled>;

const listInstances = (api: Api) => listAll(api, { path: "/instances", key: "instances", item: Labelled });

/** Each create is planned again during the apply. A list for each would make a large apply take quadratic time. */
const listOfRun = perRun((): { instances?: Promise<Labelled[]> } => ({}));

/** Says so if another instance of the planned one's VPC has its label. */
async function findClash(
  { id, name, vpc_id, subnet_id }: Plan<Attributes>,
  api: Api,
  list: () => Promise<Labelled[]>,
): Promise<Objection<Attributes> | undefined> {
  const [vpcId = null, subnetId = null] = [vpc_id, subnet_id].map((one) => (typeof one === "string" && one) || null);
  if (typeof name !== "string" || !(vpcId || subnetId)) return undefined;
  const label = labelOf(name);
  const namesakes = (await list()).filter(
    (one) => one.hostname === label && !(typeof id === "string" && sameId(one.id, id)),
  );
  if (namesakes.length === 0) return undefined;

  const vpc = vpcId ?? (await api.find(path`/subnets/${subnetId}`, v.object({ vpcId: textOrNull })))?.vpcId;
  const holder = namesakes.find(({ networks }) =>
    networks.some((port) => sameId(port.networkId, vpc) || sameId(port.subnetId, subnetId)),
  );
  // The list may be older than a delete or a rename.
  if (!holder || (await api.find(path`/instances/${holder.id}`, Labelled))?.hostname !== label) return undefined;
  return {
    summary: `The DNS label "${label}" is taken in the VPC`,
    detail: `The instance ${JSON.stringify(holder.name)}, ${holder.id}, has it, and the name ${JSON.stringify(name)} gives the same label. The platform refuses that, unless this apply destroys or renames that instance first.`,
    at: "name",
  };
}

/** An instance that exists is never held up by the name that it has. */
export async function planName({
  prior,
  planned,
  provider,
  changed,
  action,
  ask,
  refuse,
  warn,
  error,
}: Planning<Attributes>) {
  if (typeof planned.name !== "string" || !changed("name")) return;
  if (labelOf(planned.name) === "") {
    const detail = "The platform makes the instance's DNS label from it. Add one of a to z, A to Z and 0 to 9.";
    return (prior ? warn : error)("The name has no ASCII letter or digit", detail, "name");
  }
  const isReplacement = action() === "replace";
  // The second plan of a replacement has no ID, and would take the instance's own label for another's.
  if (isReplacement && !prior) return;
  const clash = await ask((api) =>
    findClash(planned, api, () => (listOfRun(provider).instances ??= listInstances(api))),
  );
  if (clash && isReplacement) refuse(clash);
  else if (clash) warn(clash.summary, clash.detail, clash.at);
}
