import type { Log } from "../framework/context";
import { printable } from "../framework/diagnostics";

const wanted = Object.entries(process.env).some(([name, value]) => name.startsWith("TF_LOG") && value);

/** Terraform reads these lines from stderr and shows each under `TF_LOG` at its level. */
export const log: Log = (level, message) => {
  if (!wanted) return;
  // Terraform's parser insists on microseconds.
  const timestamp = new Date().toISOString().replace("Z", "000Z");
  process.stderr.write(
    `${JSON.stringify({ "@level": level, "@message": printable(message), "@timestamp": timestamp })}\n`,
  );
};
