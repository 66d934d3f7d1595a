import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { newUuid } from "../../platform/random";
import { conflict, invalidInput, parse, Refusal, requiredText } from "../../platform/refusal";
import { json } from "../../platform/reply";
import type { Tenant } from "../../platform/tenant";
import type { Work } from "../../platform/work";
import { checkRunning } from "../managed/shared";
import { EXTENSIONS } from "./catalog";
import { ANOTHER_OPERATION, backups, type Database, databases } from "./records";
import { settings } from "./settings";

const requestSchema = v.object({ op: v.picklist(["install", "remove"]), extensions: v.array(requiredText) });
type Request = v.InferOutput<typeof requestSchema>;

const catalogEntry = (name: string) => EXTENSIONS.find((each) => each.name === name);

function checkName(database: Database, op: Request["op"], name: string): void {
  const entry = catalogEntry(name);
  if (!entry) throw invalidInput(`unknown extension: ${name}`);
  if (op === "remove") {
    const { status = "removed" } = database.extensions.get(name) ?? {};
    if (status === "removed") throw invalidInput(`${name} is not present on this instance`);
  } else if (!entry.pgMajors.includes(Number(database.version))) {
    throw invalidInput(`${name} is not available for PostgreSQL ${database.version}`);
  } else if (entry.status === "deprecated") throw invalidInput(`${name} is not available for new enables`);
}

function checkRequest(tenant: Tenant, database: Database, { op, extensions }: Request): void {
  if (settings.of(tenant).databaseExtensions === "notEnabled") {
    throw new Refusal(403, "feature_not_enabled", "extensions are not enabled for this tenant");
  }
  if (database.type !== "postgresql") throw invalidInput("only PostgreSQL has extensions");
  if (extensions.length < 1 || extensions.length > 8) throw invalidInput("extensions must hold 1 to 8 names");
  for (const name of extensions) checkName(database, op, name);
  if (database.haEnabled) throw conflict("a highly available instance cannot change its extensions");
  checkRunning(database);
  const isBackingUp = backups.all(tenant, database).some(({ status }) => status === "in_progress");
  if (database.changingExtensions || isBackingUp) throw conflict(ANOTHER_OPERATION);
}

/** The operation completes even if an entry fails. */
function record(tenant: Tenant, database: Database, { op, extensions }: Request): void {
  for (const name of extensions) {
    const detail = database.nextExtensionFailure ?? settings.of(tenant).databaseExtensionFailures[name];
    const status = op === "install" ? "enabled" : "removed";
    database.extensions.set(name, detail ? { status: "failed", detail } : { status });
  }
  database.nextExtensionFailure = undefined;
  if (extensions.some((name) => catalogEntry(name)?.requiresPreload)) database.restarts++;
}

function changeExtensions(call: Call) {
  const { tenant } = call;
  const database = target(databases, call);
  const request = parse(requestSchema, call.body);
  checkRequest(tenant, database, request);
  const end = () => {
    database.changingExtensions = false;
  };
  const work: Work<Database> = {
    type: databases.type,
    action: "extensions",
    target: database,
    operationId: newUuid(tenant.settings),
    start() {
      database.changingExtensions = true;
      database.extensionRevision++;
      const land = () => {
        end();
        record(tenant, database, request);
      };
      return { subject: database, land, undo: end };
    },
  };
  const resourceId = databases.spell(call.spell, database);
  const reply = () => ({ status: "applying_extensions", resourceId, extensionRevision: database.extensionRevision });
  return write(call, work, { mode: "operation", reply });
}

export const extensionsWire = ({ extensionRevision, extensions }: Database) => ({
  extensionRevision,
  extensions: [...extensions].map(([name, entry]) => ({ name, ...entry })),
});

export const extensionRoutes: Routes = {
  "GET /databases/:id/extensions": (call) => json(extensionsWire(target(databases, call))),
  "POST /databases/:id/extensions": changeExtensions,
};
