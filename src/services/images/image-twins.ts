import * as v from "valibot";
import { listAll } from "../../api/paging";
import { text, textOrEmpty } from "../../api/shapes";
import { oncePerRun, type Writing } from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Attributes } from "./image-attributes";

const Row = v.object({ id: text, name: textOrEmpty, status: textOrEmpty, visibility: textOrEmpty });
const NOT_CONVERTED = ["queued", "deleted", "pending_delete"];

/**
 * Only a queued image can be a lost create's, so create tracking sees no other. But the platform goes on converting
 * the image of a run that was killed, and what it makes of it must not go unmentioned.
 */
export async function warnOfConvertedTwins(name: string, { api, log, warn }: Writing<Attributes>): Promise<void> {
  const list = () => listAll(api, { path: "/images", key: "images", item: Row });
  const twinsIn = (rows: Awaited<ReturnType<typeof list>>) =>
    rows.filter((row) => row.name === name && row.visibility === "private" && !NOT_CONVERTED.includes(row.status));
  const ids = await oncePerRun(api, "images before this run", list)
    // This run may have deleted the twin since.
    .then(async (rows) => (twinsIn(rows).length > 0 ? twinsIn(await list()).map(({ id }) => id) : []))
    .catch((error: unknown) => {
      log("debug", messageOf(error));
      return [];
    });
  if (ids.length === 0) return;
  warn(
    `An older image has the same name: ${ids.join(", ")}`,
    "Under create_before_destroy, that is the one on its way out. Otherwise a run that was killed may have left it behind, where it counts against the quota. Look for its ID with terraform show before you delete it.",
  );
}
