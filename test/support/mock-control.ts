/** The mock's control routes, as a user's script would call them. */
export function mockControl(controlUrl) {
  async function control(method, path, body = undefined) {
    const response = await fetch(controlUrl + path, { method, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  const at = (kind, id) => `/objects/${kind}/${id.split("/").map(encodeURIComponent).join("/")}`;
  const requests = () => control("GET", "/requests");
  return {
    control,
    /** Without what the platform makes by itself. */
    objects: async (kind) => (await control("GET", `/objects/${kind}`)).filter((object) => !object.platformMade),
    object: (kind, id) => control("GET", at(kind, id)),
    async everything() {
      const all = Object.entries(await control("GET", "/objects"));
      return all.flatMap(([kind, objects]) =>
        objects.filter((one) => !one.platformMade).map((one) => ({ kind, ...one })),
      );
    },
    seed: (kind, body = {}) => control("POST", `/objects/${kind}`, body),
    patch: (kind, id, body) => control("PATCH", at(kind, id), body),
    remove: (kind, id) => control("DELETE", at(kind, id)),
    set: (settings) => control("PATCH", "/settings", settings),
    fault: (...faults) => control("POST", "/faults", faults),
    heal: () => control("DELETE", "/faults"),
    settle: () => control("POST", "/settle"),
    requests,
    forgetRequests: () => control("DELETE", "/requests"),
    /** Such as "PATCH /instances/ins_…". */
    writes: async () =>
      (await requests())
        .filter(({ method }) => method !== "GET")
        .map(({ method, path }) => `${method} ${path.replace(/^.*\/tenants\/[^/]+/, "")}`),
  };
}
