import type { Wire } from "../../http/call";
import type { Received, SignedForm } from "../../http/upload-form";
import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { instanceStore, instanceWire, type Managed, typeNames } from "../managed/shared";
import type { PublicIp } from "../network/shared";

export interface WebServer extends Managed {
  phpEnabled: boolean;
  phpVersion?: string;
  /** As stored, even if the server then rejected it. */
  config: Record<string, string>;
  configVersion: number;
  configStatus: string;
  configError?: string;
  publicIp?: PublicIp;
  changingExposure?: boolean;
}

export interface Domain extends Stored {
  parent: WebServer;
  tlsEnabled: boolean;
  isDefault: boolean;
}

export interface Deploy extends Stored {
  parent: WebServer;
  form: SignedForm;
  archive?: Received;
  sha256?: string;
  errorMessage?: string;
}

export const servers = instanceStore<WebServer>({ noun: "web server", prefix: "ws", resourceType: "webserver" });
export const domains = store<Domain>({ noun: "domain", prefix: "wsdm", parent: servers });
export const deploys = store<Deploy>({ noun: "deploy", prefix: "wsd", parent: servers, errorStatus: "failed" });

export const serverWire: Wire<WebServer> = (server, spell, tenant) =>
  instanceWire(server, spell, tenant, "web", {
    id: servers.spell(spell, server),
    port: 80,
    phpEnabled: server.phpEnabled,
    phpVersion: server.phpVersion,
    ...typeNames(tenant, { typeConfig: server.config }),
    public: server.publicIp !== undefined,
    publicIp: server.publicIp?.address,
  });
