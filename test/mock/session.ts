import { expect, onTestFinished } from "vitest";
import { startMock } from "../../src/mock/server";

export const UBUNTU = "11111111-0000-4000-8000-000000000001";
export const MACHINE = { name: "web", flavorId: "gp1.small", imageId: UBUNTU };

export async function send(url, method = "GET", body = undefined, headers = {}) {
  const response = await fetch(url, { method, headers, body: body && JSON.stringify(body), redirect: "manual" });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

/** A reply as "409 conflict", or "404 nested NOT_FOUND". */
export const verdict = ({ status, body }) =>
  `${status} ${body.error?.code ? `nested ${body.error.code}` : (body.code ?? "")}`.trim();

/** A mock for the current test, whose operations take no time unless `settings` says so. */
export async function session(settings = {}) {
  const mock = await startMock({ operationTime: 0, ...settings });
  onTestFinished(() => mock.close());
  const base = `${mock.endpoint}/v1/tenants/${mock.tenantId}`;
  const headers = { "X-API-Key": mock.apiKey, "Frostmoln-Id-Format": "public" };

  const api = (method, path, body = undefined) =>
    send((path.startsWith("/v1") ? mock.endpoint : base) + path, method, body, headers);
  const get = async (path) => (await api("GET", path)).body;

  async function control(method, path, body = undefined) {
    const reply = await send(mock.controlUrl + path, method, body);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
    return reply.body;
  }

  /** Makes a slow write, and gives its operation as the first poll finds it. */
  async function operate(method, path, body = undefined) {
    const reply = await api(method, path, body);
    expect(reply.status, JSON.stringify(reply.body)).toBe(202);
    return get(`/operations/${encodeURIComponent(reply.body.operationId)}`);
  }

  async function create(path, body) {
    const operation = await operate("POST", path, body);
    expect(operation).toMatchObject({ status: "completed" });
    return get(`${path}/${operation.resourceId}`);
  }

  const seed = (kind, body = {}) => control("POST", `/objects/${kind}`, body);

  async function stack() {
    const vpc = await seed("vpcs");
    const subnet = await seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
    const group = await seed("securityGroups", { name: "web" });
    const instance = await seed("instances", { subnetId: subnet.id, securityGroupIds: [group.id] });
    return { vpc, subnet, group, instance, portId: instance.ports[0].portId };
  }

  return {
    mock,
    base,
    headers,
    api,
    get,
    control,
    operate,
    create,
    seed,
    stack,
    answer: async (method, path, body = undefined) => verdict(await api(method, path, body)),
    set: (changes) => control("PATCH", "/settings", changes),
    arm: (fault) => control("POST", "/faults", fault),
    settle: () => control("POST", "/settle"),
  };
}
