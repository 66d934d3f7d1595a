import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { exportToDirectory } from "../../src/cli/export-command";
import { frostmoln } from "../../src/provider";
import * as services from "../../src/services";
import { ORIGIN } from "../support/in-process/network";
import { addressesIn, filesIn } from "./support";

/** The command for the tenant of an `inProcess` world. Each call of `run` writes to a new directory. */
export function exporter({ mock, file, asProcess }) {
  vi.stubEnv("FROSTMOLN_API_ENDPOINT", `${ORIGIN}/api`);
  vi.stubEnv("FROSTMOLN_API_KEY", mock.apiKey);
  const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => stderr.mockRestore());
  const root = dirname(file("root", ""));
  let runs = 0;

  const command = (...args) => asProcess(() => exportToDirectory(args, frostmoln, services));

  async function run(...flags) {
    const directory = join(root, `project-${++runs}`);
    const result = await command(directory, ...flags);
    const files = filesIn(directory);
    const text = Object.values(files).join("\n");
    /** One block's lines, without their alignment. */
    function block(address) {
      const [type, label] = address.split(".");
      const [found] = new RegExp(`^resource "${type}" "${label}" \\{(\\}|\\n[^]*?\\n\\})$`, "m").exec(text) ?? [];
      if (!found) throw new Error(`There is no ${address} among ${addressesIn(files).join(", ")}.`);
      return found.replace(/ +/g, " ");
    }
    const ofType = (type) => addressesIn(files).flatMap((one) => (one.startsWith(`${type}.`) ? one.split(".")[1] : []));
    return { ...result, files, text, addresses: addressesIn(files), block, ofType };
  }
  return { run, command, root, progress: () => stderr.mock.calls.join("\n") };
}
