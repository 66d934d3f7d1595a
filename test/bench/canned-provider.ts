// The least that any Node program with our schema can cost Terraform: Node's own HTTP/2 and TLS, and canned answers.
// It knows just enough to plan a create.
import { readFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { listen } from "../../src/plugin/listen";

const SCHEMAS = ["GetProviderSchema", "GetResourceIdentitySchemas"];
const FRAME_HEADER = 5;

/** A plan's request has short fields 1 and 2, and then the proposed state. As field 1, that is the answer. */
function plannedState(request) {
  const third = [1, 2].reduce((at) => at + 2 + request[at + 1], 0);
  const length = (request[third + 1] & 0x7f) + (request[third + 2] << 7);
  return Buffer.concat([Buffer.from([0x0a]), request.subarray(third + 1, third + 3 + length)]);
}

function answerTo(method, request) {
  if (SCHEMAS.includes(method)) return readFileSync(join(__dirname, method));
  return method === "PlanResourceChange" ? plannedState(request) : Buffer.alloc(0);
}

const server = createServer().on("stream", (stream, headers) => {
  const method = headers[":path"].split("/").pop();
  if (method === "Shutdown") process.exit(0);
  const chunks = [];
  stream.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 }));
  stream.on("end", () => {
    const answer = answerTo(method, Buffer.concat(chunks).subarray(FRAME_HEADER));
    const header = Buffer.alloc(FRAME_HEADER);
    header.writeUInt32BE(answer.length, 1);
    stream.respond({ "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.end(Buffer.concat([header, answer]));
  });
});

listen((socket) => server.emit("connection", socket), process.env.PLUGIN_CLIENT_CERT).then(({ address, certificate }) =>
  process.stdout.write(`1|6|unix|${address}|grpc|${certificate.toString("base64").replace(/=+$/, "")}\n`),
);
