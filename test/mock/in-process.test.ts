import { expect, onTestFinished, test, vi } from "vitest";
import { createMock } from "../../src/mock/mock";
import { MACHINE } from "./session";

function inProcess(settings = {}) {
  const mock = createMock(settings);
  onTestFinished(() => mock.close());
  async function send(method, path, body = undefined) {
    const url = `http://127.0.0.1${path.startsWith("/_mock") ? "" : `/api/v1/tenants/${mock.tenantId}`}${path}`;
    const answer = await mock.answer({
      method,
      url,
      headers: { "X-API-Key": mock.apiKey },
      body: JSON.stringify(body),
    });
    return typeof answer === "string" ? answer : JSON.parse(answer.body);
  }
  return send;
}

test("operations and latency follow a fake clock", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const send = inProcess({ operationTime: 60_000 });
  const { operationId } = await send("POST", "/instances", MACHINE);
  expect((await send("GET", `/operations/${operationId}`)).status).toBe("running");
  await send("PATCH", "/_mock/settings", { latency: 60_000 });
  const poll = send("GET", `/operations/${operationId}`);
  await vi.advanceTimersByTimeAsync(60_000);
  expect((await poll).status).toBe("completed");
});

test("a reset and a hang come back as values, and are logged", async () => {
  const send = inProcess();
  await send("POST", "/_mock/faults", [{ kind: "reset", afterEffect: true }, { kind: "hang" }]);
  expect(await send("POST", "/instances", MACHINE)).toBe("reset");
  expect(await send("POST", "/instances", MACHINE)).toBe("hang");
  expect(await send("GET", "/_mock/objects/instances")).toHaveLength(1);
  expect(await send("GET", "/_mock/requests")).toMatchObject([{ status: null }, { status: null }]);
});

test("a seed repeats every ID", async () => {
  async function idsWith(seed) {
    const send = inProcess({ seed });
    const { operationId } = await send("POST", "/instances", MACHINE);
    const [{ id, ports }] = await send("GET", "/_mock/objects/instances");
    return [operationId, id, ports];
  }
  expect(await idsWith(1)).toEqual(await idsWith(1));
  expect(await idsWith(1)).not.toEqual(await idsWith(2));
  expect(await idsWith(null)).not.toEqual(await idsWith(null));
});
