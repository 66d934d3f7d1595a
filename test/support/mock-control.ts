/** The mock's control routes, as a user's script would call them. Objects are those of `tenant`. */
export function mockControl(controlUrl, tenant = undefined) {
  async function control(method, path, body = undefined) {
    const scope = tenant ? `${path.includes("?") ? "&" : "?"}tenant=${tenant}` : "";
    const response = await fetch(controlUrl + path + scope, { method, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
  const at = (kind, id, root = "objects") => `/${root}/${kind}/${id.split("/").map(encodeURIComponent).join("/")}`;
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
    /** Someone else deletes a keyed object, and makes another like it under its key. */
    remake: (kind, id) => control("POST", at(kind, id, "remake")),
    /** The same routes for the second tenant's objects, with its key and ID. Settings, faults and requests are shared. */
    async otherTenant() {
      const { id, apiKey } = (await control("GET", "/tenants")).find(({ name }) => name === "other");
      return { ...mockControl(controlUrl, "other"), apiKey, tenantId: id };
    },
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
