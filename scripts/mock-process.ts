import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { EXECUTABLE, ROOT } from "./paths";

/** Runs the built mock in a process of its own, as a user would. `env` holds the variables that it prints. */
export async function spawnMock(operationTime: number) {
  const child = spawn(join(ROOT, "dist", EXECUTABLE), ["mock", "--operation-time", String(operationTime)], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const env: Record<string, string> = {};
  for await (const line of createInterface(child.stdout)) {
    const [name = "", value = ""] = line.split("=");
    env[name] = value;
    if (env.FROSTMOLN_API_KEY) return { env, stop: () => void child.kill() };
  }
  throw new Error("The mock ended before it printed its address and key.");
}
