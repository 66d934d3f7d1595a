import { join } from "node:path";
import { ROOT } from "../paths";
import { findCli } from "../tools/terraform";
import { sweepCommand, testaccCommand } from "./commands";

const isSweep = process.argv[2] === "sweep";
const [stop, abandon] = [new AbortController(), new AbortController()];

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => {
    if (!stop.signal.aborted) {
      console.error(
        isSweep ? "\nStopping." : "\nStopping, and cleaning up. A second Ctrl-C leaves the objects behind.",
      );
      stop.abort();
    } else if (signal === "SIGINT") {
      abandon.abort();
    }
  });
}
// The clean-up must go on after the terminal has closed, or after Ctrl-C has ended the other side of a pipe.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

(isSweep ? sweepCommand : testaccCommand)({
  env: process.env,
  providerDirectory: join(ROOT, "dist"),
  findTerraform: () => findCli("modern"),
  log: console.error,
  print: console.log,
  stop: stop.signal,
  abandon: abandon.signal,
}).then(
  (status) => {
    process.exitCode = status;
  },
  (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  },
);
