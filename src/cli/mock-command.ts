import { parseArgs } from "node:util";
import { startMock } from "../mock/server";
import { messageOf } from "../runtime/errors";

const USAGE = "Usage: terraform-provider-frostmoln mock [--port N] [--latency MS] [--operation-time MS]";
const LONGEST_TIMER = 2 ** 31 - 1;

function wholeNumber(flag: string, text: string | undefined, max: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
  throw new Error(`--${flag} must be a whole number from 0 to ${max}, not ${JSON.stringify(text)}.`);
}

function readFlags(args: string[]) {
  try {
    const text = { type: "string" } as const;
    const { values } = parseArgs({ args, options: { port: text, latency: text, "operation-time": text } });
    return {
      port: wholeNumber("port", values.port, 65_535),
      latency: wholeNumber("latency", values.latency, LONGEST_TIMER),
      operationTime: wholeNumber("operation-time", values["operation-time"], LONGEST_TIMER),
    };
  } catch (cause) {
    throw new Error(`${messageOf(cause)}\n${USAGE}`, { cause });
  }
}

export async function runMockCommand(args: string[]): Promise<void> {
  const options = readFlags(args);
  const mock = await startMock(options).catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === "EADDRINUSE" ? "is already in use" : `cannot be used (${cause.message})`;
    throw new Error(`Port ${options.port} ${problem}. Choose another, or leave --port out for a free one.`, { cause });
  });
  await new Promise<void>((resolve) => {
    const stop = () => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve();
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
    process.stdout.write(`FROSTMOLN_API_ENDPOINT=${mock.endpoint}\nFROSTMOLN_API_KEY=${mock.apiKey}\n`);
  });
  await mock.close();
}
