// Terraform launches the provider three or four times for each command, which is most of what a short command costs.
// With `--debug`, one process serves them all.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

// The launcher keeps a code cache only where this is set.
const AS_TERRAFORM = { TF_PLUGIN_MAGIC_COOKIE: "any" };

/** Starts the provider for the rest of the test, and gives the variable that attaches Terraform to it. */
export async function startProvider(executable, cwd, env) {
  const child = spawn(executable, ["--debug"], {
    cwd,
    env: { ...env, ...AS_TERRAFORM },
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => void child.kill());
  for await (const line of createInterface(child.stdout)) {
    if (line.includes("TF_REATTACH_PROVIDERS=")) return { TF_REATTACH_PROVIDERS: line.split("'")[1] };
  }
  throw new Error("The provider ended before it was ready.");
}
