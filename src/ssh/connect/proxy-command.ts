import { type SpawnOptionsWithoutStdio, spawn, spawnSync } from "node:child_process";
import { Duplex } from "node:stream";
import { ConnectError } from "../errors";
import { tail } from "../tail";

/** A proxy command ended before the server had said anything. */
export class ProxyCommandError extends Error {
  constructor(
    readonly status: number | null,
    stderr: string,
  ) {
    super(`the proxy command ${status === null ? "was killed" : `ended with status ${status}`}.\n${stderr}`.trim());
  }

  /** A program that the shell cannot find or start is no ConnectError, since trying again cannot help. */
  about(address: string): Error {
    const message = `Cannot reach ${address}: ${this.message}`;
    return this.status === 126 || this.status === 127 ? new Error(message) : new ConnectError("route", message);
  }
}

interface Shell {
  file: string;
  args: string[];
  options: SpawnOptionsWithoutStdio;
  /** Ends the shell and what it started. */
  stop(pid: number): void;
}

export function shellFor(
  command: string,
  { platform, env }: Pick<NodeJS.Process, "platform" | "env"> = process,
): Shell {
  if (platform === "win32") {
    return {
      file: env.ComSpec ?? "cmd.exe",
      args: ["/d", "/s", "/c", `"${command}"`],
      options: { windowsVerbatimArguments: true, windowsHide: true },
      stop: (pid) => spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }),
    };
  }
  return {
    file: "/bin/sh",
    args: ["-c", command],
    // In a process group of its own it outlives Ctrl-C, after which we still need it to stop commands on the machine.
    options: { detached: true },
    stop(pid) {
      try {
        process.kill(-pid, "SIGTERM");
      } catch {
        // It has ended already.
      }
    },
  };
}

const running = new Set<() => void>();
const stopAll = () => {
  for (const stop of running) stop();
};

/** The command's input and output as one stream. Destroying it, as an abort does, ends the command and its children. */
export function dialCommand(command: string, signal: AbortSignal): Duplex {
  const shell = shellFor(command);
  const child = spawn(shell.file, shell.args, shell.options);
  const stop = () => {
    if (running.delete(stop) && child.pid !== undefined) shell.stop(child.pid);
  };
  running.add(stop);
  if (!process.listeners("exit").includes(stopAll)) process.on("exit", stopAll);

  const stream = new Duplex({
    signal,
    read: () => child.stdout.resume(),
    write: (chunk, _encoding, done) => child.stdin.write(chunk, () => done()),
    destroy(error, done) {
      stop();
      child.stdin.destroy();
      child.stdout.destroy();
      done(error);
    },
  });
  const stderr = tail(2_048);
  let heard = false;
  child.stdin.on("error", () => {}); // how the command ends says more
  child.stderr.on("data", stderr.push);
  child.stdout.on("data", (chunk) => {
    heard = true;
    if (!stream.push(chunk)) child.stdout.pause();
  });
  child.stdout.on("end", () => heard && stream.push(null));
  child.on("error", (error) => stream.destroy(error));
  child.on("close", (status) => {
    running.delete(stop);
    if (!heard) stream.destroy(new ProxyCommandError(status, stderr.text()));
  });
  return stream;
}
