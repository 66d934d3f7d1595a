// ssh2's own agent client drops certificates and security keys, so these two requests are made here.
import { connect } from "node:net";
import { localPath } from "../local-path";
import type { Identity } from "./private-key";
import { readStrings, strings, uint32 } from "./wire";

const LIST = 11;
const SIGN = 13;
const SIGN_FLAGS: Record<string, number> = { "rsa-sha2-256": 2, "rsa-sha2-512": 4 };

export interface AgentIdentity extends Identity {
  comment: string;
}

export async function listAgent(socket: string, signal: AbortSignal): Promise<AgentIdentity[]> {
  const fields = readStrings((await ask(socket, LIST, Buffer.alloc(0), signal)).subarray(4));
  return fields
    .filter((_, index) => index % 2 === 0)
    .map((blob, index) => ({
      blob,
      comment: String(fields[2 * index + 1]),
      async sign(data, algorithm) {
        const request = Buffer.concat([strings(blob, data), uint32(SIGN_FLAGS[algorithm] ?? 0)]);
        return (await ask(socket, SIGN, request, signal)).subarray(4);
      },
    }));
}

async function ask(path: string, type: number, body: Buffer, signal: AbortSignal): Promise<Buffer> {
  const socket = connect({ path: localPath(path), signal });
  socket.write(strings(Buffer.concat([Buffer.of(type), body])));
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk]);
    const [answer] = readStrings(received);
    // Each answer's number is that of its request plus one.
    if (answer?.[0] === type + 1) return answer.subarray(1);
    if (answer) break;
  }
  throw new Error("the agent refused the request");
}
