import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const SOURCE = "registry.terraform.io/frostmoln/frostmoln";

export type Attributes = { readonly [name: string]: unknown };
export type Files = { readonly [name: string]: string | Uint8Array };

export interface Diagnostic {
  readonly severity: string;
  readonly summary: string;
  readonly detail?: string;
  readonly address?: string;
  readonly range?: { readonly filename: string };
}

/** A line of Terraform's `-json` output. */
export interface Message {
  readonly type?: string;
  readonly "@message"?: string;
  readonly hook?: { readonly action?: string; readonly resource?: { readonly addr: string } };
  readonly diagnostic?: Diagnostic;
  readonly change?: { readonly resource: { readonly addr: string }; readonly action: string };
  readonly list_resource_found?: { readonly address: string; readonly resource_object: Attributes };
}

export interface Result {
  readonly messages: readonly Message[];
  /** Empty only if the command succeeded. */
  readonly errors: readonly Diagnostic[];
}

export interface StoredResource {
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly instances: readonly {
    readonly index_key?: string | number;
    readonly status?: string;
    readonly schema_version: number;
    readonly attributes: Attributes;
    readonly identity?: Attributes;
  }[];
}

export interface AttributeSchemas {
  readonly [name: string]: {
    readonly required?: boolean;
    readonly optional?: boolean;
    readonly nested_type?: { readonly attributes: AttributeSchemas };
  };
}
type Schemas = { readonly [type: string]: { version: number; block: { attributes?: AttributeSchemas } } };
export interface ProviderSchema {
  readonly resource_schemas: Schemas;
  readonly list_resource_schemas: Schemas;
}

export interface Setup {
  /** The path of Terraform 1.14 or later. */
  readonly terraform: string;
  /** The directory that holds the built provider. */
  readonly providerDirectory: string;
  /** The user's environment, which has the endpoint, the credential and any proxy. */
  readonly env: NodeJS.ProcessEnv;
  /** Where the working directories go. */
  readonly scratch: string;
  /** More variables for Terraform in a working directory. The tests of these scripts attach it to a running provider. */
  variablesFor?(directory: string): Promise<NodeJS.ProcessEnv>;
  /** Takes progress and errors, which have names and IDs in them. */
  log(line: string): void;
}

export type Workspace = ReturnType<typeof openWorkspace>;

/** A directory in which Terraform runs with the built provider, whatever the user's own Terraform settings are. */
export function openWorkspace({ terraform, providerDirectory, env: userEnv, scratch, variablesFor, log }: Setup) {
  const directory = mkdtempSync(join(scratch, "workspace-"));
  const statePath = join(directory, "terraform.tfstate");
  const write = (name: string, content: string | Uint8Array) => writeFileSync(join(directory, name), content);
  write(
    "terraform.rc",
    `provider_installation {\ndev_overrides {\n"${SOURCE}" = ${JSON.stringify(providerDirectory)}\n}\n}\n`,
  );
  const env = {
    ...Object.fromEntries(Object.entries(userEnv).filter(([name]) => !/^TF_(?!LOG|DISABLE_PLUGIN_TLS)/.test(name))),
    TF_CLI_CONFIG_FILE: join(directory, "terraform.rc"),
    TF_INPUT: "0",
    CHECKPOINT_DISABLE: "1",
  };

  /** Replaces the configuration. */
  function configure(files: Files): void {
    for (const name of readdirSync(directory)) {
      if (/\.(tf|tfvars|tfquery)\b/.test(name)) rmSync(join(directory, name));
    }
    write("versions.tf.json", JSON.stringify({ terraform: { required_providers: { frostmoln: { source: SOURCE } } } }));
    for (const [name, content] of Object.entries(files)) write(name, content);
  }
  configure({});

  /** Runs a command with `-json`. On an abort, Terraform stops as it does at Ctrl-C, and this throws once it has. */
  async function run(command: string, args: readonly string[], signal: AbortSignal): Promise<Result> {
    const variables = await variablesFor?.(directory);
    signal.throwIfAborted();
    // In a process group of its own it gets one interrupt, from us. A second would make it exit without saving state.
    const child = spawn(terraform, [...command.split(" "), "-json", ...args], {
      cwd: directory,
      env: { ...env, ...variables },
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const interrupt = () => child.kill("SIGINT");
    signal.addEventListener("abort", interrupt);
    const messages: Message[] = [];
    createInterface(child.stdout).on("line", (line) => {
      if (!line.startsWith("{")) return;
      const message: Message = JSON.parse(line);
      messages.push(message);
      if (message.type === "apply_complete" && message.hook?.action !== "read") log(`  ${message["@message"]}`);
    });
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
    signal.removeEventListener("abort", interrupt);
    signal.throwIfAborted();

    const errors = messages.flatMap(({ diagnostic }) => (diagnostic?.severity === "error" ? diagnostic : []));
    if (code !== 0 && errors.length === 0) {
      errors.push({ severity: "error", summary: `terraform ${command} ended with status ${code}`, detail: stderr });
    }
    for (const { summary, detail = "", address } of errors) {
      log(`  Error: ${summary}${address ? ` (${address})` : ""}\n${detail.replace(/^/gm, "    ")}`);
    }
    return { messages, errors };
  }

  return {
    directory,
    configure,
    run,
    /** For a command that prints one JSON document. */
    async document<T>(command: string, args: readonly string[], signal: AbortSignal): Promise<T> {
      const { messages, errors } = await run(command, args, signal);
      if (errors.length > 0) throw new Error(`terraform ${command} failed.`);
      return messages[0] as T;
    },
    readState: (): StoredResource[] =>
      existsSync(statePath) ? JSON.parse(readFileSync(statePath, "utf8")).resources : [],
    writeState(stored: readonly StoredResource[]): void {
      const resources = stored.map((resource) => ({ ...resource, provider: `provider["${SOURCE}"]` }));
      writeFileSync(statePath, JSON.stringify({ version: 4, serial: 1, lineage: randomUUID(), resources }));
    },
  };
}

export async function readSchema(setup: Setup, signal: AbortSignal): Promise<ProviderSchema> {
  type Document = { provider_schemas: { [SOURCE]: ProviderSchema } };
  return (await openWorkspace(setup).document<Document>("providers schema", [], signal)).provider_schemas[SOURCE];
}

/** The managed objects in a state, each with its address. */
export const objectsIn = (state: readonly StoredResource[]) =>
  state
    .filter(({ mode }) => mode === "managed")
    .flatMap(({ type, name, instances }) =>
      instances.map((instance) => {
        const index = instance.index_key === undefined ? "" : `[${JSON.stringify(instance.index_key)}]`;
        return { ...instance, type, address: `${type}.${name}${index}` };
      }),
    );

export const plannedChanges = ({ messages }: Result) =>
  messages.flatMap(({ type, change }) =>
    type === "planned_change" && change ? { address: change.resource.addr, action: change.action } : [],
  );
