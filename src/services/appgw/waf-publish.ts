import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { type Limit, pollUntil, shortLimit } from "../../api/poll";
import { isRefusal } from "../../engine";
import { dryRun, judgeDryRun } from "./waf-dry-run";
import { Content, Version } from "./waf-versions";

/** Tries the draft and publishes it. `published` is null if the draft was the active version already. */
export async function tryAndPublish(api: Api, path: string, mostBlocked: number | null, limit: Limit) {
  async function attempt() {
    const run = await dryRun(api, path, limit);
    const warning = judgeDryRun(run, mostBlocked);
    const reply = await api.send({ method: "POST", path: `${path}/publish`, repeatable: true });
    return { run, warning, published: reply.isEmpty ? null : reply.parse(Version) };
  }
  // A conflict means that the draft changed after its dry run.
  return attempt().catch((error: unknown) => {
    if (!isRefusal(error, { status: 409 })) throw error;
    return attempt();
  });
}

/** Reads may lag behind a publication. */
export function awaitActive(api: Api, path: string, contentHash: string): Promise<Content> {
  return pollUntil(api, shortLimit(), {
    unannounced: true,
    describe: () => "The policy's active version was not the one that had been tried.",
    async look(bounded) {
      const active = await bounded.find(`${path}/versions/active`, Content);
      return active?.contentHash === contentHash ? active : undefined;
    },
  });
}

export const untriedContent = (version: number) =>
  new ApiError(
    `Version ${version} was published, but it is not the draft that the dry run tried: somebody changed the policy in between. Review its rules before the next config apply puts it to work.`,
  );
