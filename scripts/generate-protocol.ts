import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadSync, type ServiceDefinition } from "@grpc/proto-loader";
import { ROOT } from "./paths";

const SOURCES = ["proto/plugin.proto", "proto/tfplugin6.proto"].map((path) => join(ROOT, path));
const OUTPUT = join(ROOT, "src/plugin/generated");
const METHODS = join(OUTPUT, "methods.ts");

/** Writes the codecs and the method table as plain code, so that a launch builds neither. */
export function generateProtocol(): void {
  const generatedAt = statSync(METHODS, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if ([...SOURCES, __filename].every((source) => statSync(source).mtimeMs < generatedAt)) return;
  mkdirSync(OUTPUT, { recursive: true });
  const without = ["create", "verify", "convert", "delimited", "typeurl", "service"].map((part) => `--no-${part}`);
  const codecs = join(OUTPUT, "protocol.js");
  const options = ["--target", "static-module", "--wrap", "esm", "--dts", "--force-number", "--out", codecs];
  execFileSync(process.execPath, [require.resolve("protobufjs-cli/bin/pbjs"), ...options, ...without, ...SOURCES]);
  writeFileSync(METHODS, methodTables());
}

function methodTables(): string {
  const definitions = loadSync(SOURCES);
  // The loader gives a method's messages by their last name only, such as "Request".
  const codec = (service: string, method: string, { type }: { type: object }) => {
    const [packageName] = service.split(".");
    const name = "name" in type ? type.name : "";
    const topLevel = `${packageName}.${name}`;
    return topLevel in definitions ? topLevel : `${packageName}.${method}.${name}`;
  };
  const table = (service: string) =>
    Object.entries(definitions[service] as ServiceDefinition)
      .map(([name, { path, responseStream, requestType, responseType }]) => {
        const [request, response] = [requestType, responseType].map((type) => codec(service, name, type));
        return `  ${name}: { path: "${path}", streams: ${responseStream}, request: ${request}, response: ${response} },`;
      })
      .join("\n");
  return `// Generated from proto/ by scripts/generate-protocol.ts.
import { plugin, tfplugin6 } from "./protocol";

export const providerMethods = {\n${table("tfplugin6.Provider")}\n} as const;

export const controllerMethods = {\n${table("plugin.GRPCController")}\n} as const;
`;
}
