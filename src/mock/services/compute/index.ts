import { list } from "../../http/list";
import { reversed, text } from "../../platform/spellings";
import { omitEmpty } from "../../platform/wire";
import type { Service } from "../../service";
import { FLAVORS } from "./flavors";
import { addFirstImages, imageControl, imageRoutes } from "./images";
import { instanceControl } from "./instance-routes";
import { instanceKind } from "./instances";
import { settings } from "./settings";
import { sshKeyKind } from "./ssh-keys";

export const compute: Service = {
  name: "compute",
  kinds: [instanceKind, sshKeyKind],
  routes: { ...imageRoutes, "GET /v1/flavors": (call) => list(call, FLAVORS, omitEmpty, { key: "flavors" }) },
  controlRoutes: { ...imageControl, ...instanceControl },
  settings,
  quotas: ["instances", "vcpus"],
  setUp: addFirstImages,
  spellings: {
    securityGroupIds: reversed,
    securityGroups: reversed,
    publicKey: text((key) => `${key.replace(/^(\S+)[ \t]+(?=AAAA)/, "$1  ")}\n`),
  },
};
