import * as v from "valibot";
import type { Call } from "../../http/call";
import type { Create } from "../../kind/definition";
import { invalidInput, optionalText, wholeNumber } from "../../platform/refusal";
import { checkQuota, type Tenant } from "../../platform/tenant";
import { instanceFields, newInstance, sized, startUp } from "../managed/shared";
import { OFFER } from "./catalog";
import { policySchema } from "./policy";
import { type Database, databases } from "./records";
import { firstPolicy, startArchiving } from "./recovery";
import { settings } from "./settings";

export const databaseSize = wholeNumber(10, 10_000);

const body = v.object({
  ...instanceFields,
  ...policySchema.entries,
  storageGb: databaseSize,
  haEnabled: v.nullish(v.boolean(), false),
  parameterGroupId: optionalText,
});

export const freshDatabase = (type: string, storageGb: number, haEnabled: boolean) => ({
  ...sized(storageGb),
  haEnabled,
  haStatus: haEnabled && type === "postgresql" ? "healthy" : "disabled",
  extensions: new Map(),
  extensionRevision: 0,
  restarts: 0,
});

export const idIn202 = (shown: object, _record: unknown, { tenant }: Call) =>
  settings.of(tenant).databaseIdIn202 && "id" in shown ? { resourceId: shown.id } : {};

export const startDatabase = (database: Database, tenant: Tenant) =>
  startUp(database, tenant, () => startArchiving(tenant, database));

export const create: Create<Database, v.InferOutput<typeof body>> = {
  mode: "operation",
  body,
  make: (input, context) =>
    newInstance(OFFER, input, context, ({ type }) => {
      const { tenant, call } = context;
      const { storageGb, haEnabled, parameterGroupId } = input;
      if (type === "mysql" && haEnabled && call && !settings.of(tenant).databaseMysqlHa) {
        throw invalidInput("MySQL is not offered with high availability");
      }
      const policy = firstPolicy(tenant, type, input, storageGb);
      checkQuota(tenant, "databases", databases.count(tenant) + 1);
      return { ...freshDatabase(type, storageGb, haEnabled), ...policy, parameterGroupId };
    }),
  reply: idIn202,
  done: startDatabase,
};
