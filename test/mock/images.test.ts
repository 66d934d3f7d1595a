import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { MACHINE, session, UBUNTU } from "./session";
import { upload } from "./upload";

const DISK = Buffer.alloc(300_000, "\r\n--disk");
const RAW = { name: "custom", diskFormat: "raw", containerFormat: "bare" };

async function uploaded({ api }, fields = {}) {
  const { body } = await api("POST", "/images", { ...RAW, ...fields });
  const reply = await upload(body.upload.url, body.upload.fields, DISK);
  return { path: `/images/${body.id}`, id: body.id, etag: reply.headers.get("etag") };
}

test("an image is uploaded, imported one at a time, and kept while an instance uses it", async () => {
  const mock = await session();
  const { api, get, answer, arm, settle, seed } = mock;
  const [first, second] = [await uploaded(mock, { osDistro: "debian" }), await uploaded(mock, { diskFormat: "qcow2" })];
  const checksum = createHash("md5").update(DISK).digest("hex");
  expect(first.etag).toBe(`"${checksum}"`);
  await arm({ kind: "holdOperation" });
  expect(await answer("POST", `${first.path}/import`)).toBe("202");
  expect((await api("POST", `${second.path}/import`)).body.details.cap).toBe("concurrent_imports");
  expect((await api("DELETE", first.path)).body.details.reason).toBe("import_running");
  await settle();
  expect(await get(first.path)).toMatchObject({ status: "active", checksum, minDisk: 1, defaultUser: "debian" });
  await api("POST", `/v1${second.path}/import`);
  expect(await get(second.path)).toMatchObject({ status: "queued", importFailureReason: "declaredFormat" });
  await seed("instances", { ...MACHINE, imageId: first.id });
  expect(await answer("DELETE", first.path)).toBe("409 resource_in_use");
  expect(await answer("DELETE", `/images/${UBUNTU}`)).toBe("403 forbidden");
});

test("object storage refuses a form that is not sent as it was given", async () => {
  const { api, set, answer } = await session({ imageMaxBytes: DISK.length, imageFormsPerHour: 2 });
  const { id, upload: form } = (await api("POST", "/images", RAW)).body;
  const { url, fields } = form;
  const code = async (sending) => (await (await sending).json()).code;
  const { policy, ...incomplete } = fields;
  expect(await code(upload(url, incomplete, DISK))).toBe("AccessDenied");
  expect(await code(upload(url, { ...fields, key: "other" }, DISK))).toBe("AccessDenied");
  expect(await code(upload(url, incomplete, DISK, { policy }))).toBe("MalformedPOSTRequest");
  expect(await code(upload(url, fields, `${DISK}x`))).toBe("EntityTooLarge");
  const post = (options) => code(fetch(url, { method: "POST", ...options }));
  expect(await post({ body: new Blob([DISK]).stream(), duplex: "half" })).toBe("MissingContentLength");
  const cutShort = '--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\nabc';
  const headers = { "content-type": "multipart/form-data; boundary=b" };
  expect(await post({ body: cutShort, headers })).toBe("MalformedPOSTRequest");
  expect(await post({ body: DISK })).toBe("MalformedPOSTRequest");
  expect(await answer("POST", `/images/${id}/import`)).toBe("409 invalid_state");
  await set({ imageFormLifetime: 0 });
  const { body: expired } = await api("POST", `/images/${id}/upload`);
  expect(await code(upload(url, expired.fields, DISK))).toBe("AccessDenied");
  expect(await answer("POST", `/images/${id}/upload`)).toBe("403 quota_exceeded");
});
