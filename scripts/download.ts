import { buffer } from "node:stream/consumers";
import { ConnectionPools } from "../src/api/connection-pools";
import { messageOf } from "../src/runtime/errors";

const pools = new ConnectionPools();

async function get(url: URL, redirectsLeft: number): Promise<Buffer> {
  const { statusCode, headers, body } = await pools.request({ method: "GET", url, headers: {} });
  if (statusCode === 200) return buffer(body);
  await body.dump();
  if (headers.location && redirectsLeft > 0) return get(new URL(headers.location, url), redirectsLeft - 1);
  throw new Error(`HTTP ${statusCode}`);
}

/** Goes through the same proxies, and trusts the same authorities, as the provider. */
export async function downloadFile(folder: string, file: string): Promise<Buffer> {
  try {
    return await get(new URL(`${folder}/${file}`), 5);
  } catch (cause) {
    throw new Error(`Cannot download ${file}: ${messageOf(cause)}.`, { cause });
  }
}
