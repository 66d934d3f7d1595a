import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf, isGone } from "../../api/api-error";
import { listAll } from "../../api/paging";
import { many, textOrEmpty } from "../../api/shapes";
import {
  type Config,
  catalog,
  checkId,
  computed,
  idType,
  isKnown,
  listOf,
  lookup,
  nullable,
  object,
  type Reading,
  type Report,
  required,
  string,
  UNKNOWN,
  type Update,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Cluster, Upgrade } from "./cluster-attributes";
import { clusterPath } from "./status";

const installed = catalog(
  { path: "/addons", key: "addons", isFinal: ({ facts }) => facts.status === 501 },
  {
    key: computed(string, "Key of the addon."),
    pinned_version: computed(string, "Version that the addon is pinned to."),
    applied_version: computed(string, "Version that is running."),
    state: computed(string, "State of the addon, such as `converged`, `converging`, `removing` or `unsupported`."),
    pinned_status: computed(string, "Support status of the pinned version."),
  },
);

const listInstalled = (api: Api, clusterId: string) =>
  listAll(api, { ...installed, path: clusterPath(clusterId) + installed.path });

export const clusterAddonsLookup = lookup({
  noun: "the cluster's addons",
  doc: "The addons of one Kubernetes cluster, with the version and state of each.",
  attributes: {
    cluster_id: required(idType, "ID of the cluster.", { check: checkId }),
    addons: computed(
      nullable(listOf(object(installed.attributes))),
      "The addons. Null, with a warning, while the platform cannot report on them.",
    ),
  },
  read: async ({ cluster_id }, api, { warn }) => ({
    addons: await listInstalled(api, cluster_id).catch((error: unknown) => {
      if (![409, 501, 503].includes(factsOf(error).status ?? 0)) throw error;
      warn("The cluster's addons cannot be read just now", `${messageOf(error)}\n\naddons is null for this run.`);
      return null;
    }),
  }),
});

export function validatePins({ addons, addon_versions: pins }: Config<Cluster>, { error }: Report<Cluster>): void {
  if (pins === null || pins === UNKNOWN || !isKnown(addons)) return;
  const strays = [...pins.keys()].filter((key) => !addons?.includes(key));
  if (strays.length === 0) return;
  const detail = `Set addons to the whole selection, with ${strays.join(" and ")} in it, or drop the pin.`;
  error("A pinned addon is not in addons", detail, "addon_versions");
}

/** Only the pins that state has are followed. Undefined keeps them. */
export async function readPins(id: string, pins: ReadonlyMap<string, string> | null, { api, warn }: Reading<Cluster>) {
  if (!pins?.size) return undefined;
  try {
    const live = new Map((await listInstalled(api, id)).map((addon) => [addon.key, addon.pinned_version]));
    return new Map([...pins].map(([key, version]) => [key, live.get(key) || version]));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const detail = `${error.message}\n\naddon_versions keeps its stored values.`;
    if (!isGone(error)) warn("The cluster's addon versions cannot be read just now", detail, "addon_versions");
    return undefined;
  }
}

const Notices = v.object({ notices: many(v.object({ code: textOrEmpty, message: textOrEmpty })) });

export async function changeAddons({ api, path, prior, input, warn }: Update<Cluster, Upgrade>): Promise<void> {
  const before = prior.addons ?? [];
  const addons = input.addons ?? before;
  const remove = before.filter((key) => !addons.includes(key));
  const added = addons.filter((key) => !before.includes(key));
  const pins = [...(input.addon_versions ?? [])].filter(
    ([key, version]) => added.includes(key) || prior.addon_versions?.get(key) !== version,
  );
  if (remove.length + added.length + pins.length === 0) return;
  const body = { addons, ...(remove.length > 0 && { remove }), ...(pins.length > 0 && { versions: new Map(pins) }) };
  const reply = await api.send({ method: "PUT", path: `${path}/addons`, body });
  const notices = reply.isEmpty ? [] : reply.parse(Notices).notices;
  for (const { code, message } of notices) warn(`The platform has a notice on the addons: ${code}`, message, "addons");
}
