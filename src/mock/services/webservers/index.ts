import type { Service } from "../../service";
import { deployKind, receiveArchive } from "./deploys";
import { domainKind } from "./domains";
import { serverKind } from "./servers";
import { settings } from "./settings";

export const webservers: Service = {
  name: "webservers",
  kinds: [serverKind, domainKind, deployKind],
  uploads: { "POST /deploys/:id": receiveArchive },
  settings,
  quotas: ["webServers"],
};
