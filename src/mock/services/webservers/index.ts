import { absoluteName, fullVersion, text } from "../../platform/spellings";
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
  spellings: {
    typeVersion: fullVersion,
    engineVersion: fullVersion,
    phpVersion: fullVersion,
    domainName: text(absoluteName),
  },
};
