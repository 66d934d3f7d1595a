import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { runMockCommand } from "../../src/cli/mock-command";
import { send, session } from "./session";

test("the command prints its two lines, and serves until it is told to stop", async () => {
  const script = 'require("./src/cli/mock-command.ts").runMockCommand(["--operation-time", "7"])';
  const child = spawn(process.execPath, ["--require", "tsx/cjs", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const [printed] = await once(child.stdout, "data");
  const [, origin, key] = /^FROSTMOLN_API_ENDPOINT=(http:\/\/127\.0\.0\.1:\d+)\/api\nFROSTMOLN_API_KEY=(\S+)\n$/.exec(
    printed,
  );
  expect((await send(`${origin}/api/v1/me`, "GET", undefined, { "X-API-Key": key })).status).toBe(200);
  expect((await send(`${origin}/_mock/settings`)).body.operationTime).toBe(7);
  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a bad flag or a busy port is named", async () => {
  await expect(runMockCommand(["--latency", "1s"])).rejects.toThrow("--latency must be a whole number");
  await expect(runMockCommand(["--prot", "1"])).rejects.toThrow(/--prot.*Usage/s);
  const { port } = new URL((await session()).mock.endpoint);
  await expect(runMockCommand(["--port", port])).rejects.toThrow(`Port ${port} is already in use`);
});
