// A deployment outlives its deploys: each new archive makes another. So this is no entity, and hands the latest to one.

import { factsOf } from "../../api/api-error";
import { digestOfFile } from "../../api/upload";
import {
  computed,
  type Input,
  identifier,
  nullableString,
  required,
  type State,
  strictTags,
  string,
  UNKNOWN,
} from "../../engine";
import { checkWith } from "../../engine/check/probe";
import { explain } from "../../engine/explain";
import type { PlatformProvider } from "../../engine/platform";
import { desiredTags, recordTagWrite, tagAttributes, taggingOf } from "../../engine/tags";
import { timeoutsBlock, waitLimit } from "../../engine/timeouts";
import { type ApplyContext, resource } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { deploy, NOT_STARTED, runDeploy, TIMEOUTS } from "./deploy";

const attributes = {
  ...deploy.declared,
  id: identifier("ID of the instance."),
  source_archive: required(string, "Path of a `.tar.gz` file. Its top level becomes the site's root."),
  source_hash: computed(nullableString, "SHA-256 of the archive, in hex. A new one is deployed.", { stable: true }),
  deploy_id: computed(nullableString, "ID of the latest deploy.", { stable: true }),
  ...tagAttributes(strictTags),
  timeouts: timeoutsBlock(TIMEOUTS),
};
type Attributes = typeof attributes;
type Applying = ApplyContext<Attributes, PlatformProvider>;

const isLive = ({ deploy_id, source_hash, status }: State<Attributes>, hash: unknown) =>
  deploy_id !== null && hash === source_hash && status !== "failed" && status !== NOT_STARTED;

const plannedHash = ({ planned }: Applying) => (typeof planned.source_hash === "string" ? planned.source_hash : null);

export const webserverDeployment = resource<Attributes, PlatformProvider>({
  doc: "The content of an Nginx or Apache instance, deployed from a local archive.",
  notes: `Each plan hashes the archive, and deploys it if the hash is new or the latest deploy has failed. Build it before the
plan, and with fixed file times, or every build is deployed. If an apply builds it, have \`source_archive\` depend on a
value that only the apply knows.

Destroying this leaves the content online. After an import, the next apply deploys.`,
  version: 1,
  attributes,
  identity: ["instance_id"],
  upgrade: (stored) => ({ ...stored, tags_all: stored.tags_all ?? {} }),

  async plan(draft, context) {
    await deploy.plan?.({ ...draft }, context);
    const { prior, planned } = draft;
    const unreadable = (error: unknown) => {
      if (context.signal.aborted) throw error;
      context.warn(
        "The archive cannot be read",
        `${messageOf(error)} Unless this apply builds it first, the apply fails.`,
        "source_archive",
      );
      return null;
    };
    const archive = planned.source_archive;
    const hash =
      typeof archive === "string" ? await digestOfFile(archive, "sha256", context.signal).catch(unreadable) : null;
    if (prior && hash !== null && isLive(prior, hash)) return;
    draft.set({ source_hash: hash ?? UNKNOWN, deploy_id: UNKNOWN, status: UNKNOWN, tags_all: UNKNOWN });
  },

  create: (input, context) =>
    deployArchive("create", input, context).catch((error: unknown) => {
      // What may still go live is kept track of. What has failed for certain leaves nothing.
      if (!factsOf(error).outcomeUnknown) context.discard();
      throw explain(error, "create", deploy.type, input);
    }),

  async read(prior, context) {
    const { instance_id, deploy_id, source_archive, tags_all } = prior;
    if (deploy_id === null)
      return { id: instance_id, source_archive: source_archive ?? "", tags_all: tags_all ?? new Map() };
    const shown = await deploy.read({ ...prior, id: deploy_id }, context);
    return shown && { ...shown, id: prior.id };
  },

  async update({ input, prior, changed }, context) {
    try {
      const hash = plannedHash(context) ?? (await digestOfFile(input.source_archive, "sha256", context.signal));
      if (!isLive(prior, hash)) return await deployArchive("update", input, context);
    } catch (error) {
      throw explain(error, "update", deploy.type, input);
    }
    const shown = await deploy.update?.({ input, prior: { ...prior, id: prior.deploy_id }, changed }, { ...context });
    return shown ? { ...prior, ...shown, id: prior.id } : null;
  },

  async delete() {},
});

async function deployArchive(verb: "create" | "update", input: Input<Attributes>, context: Applying) {
  const api = await context.provider.platform.api(context);
  const writing = { ...context, api, importing: false, limit: () => waitLimit(TIMEOUTS, verb, input) };
  const tags = desiredTags(new Map(), null, input.tags, taggingOf(context));
  const id = input.instance_id;
  // A failed update keeps the state that it had, so that the next apply deploys again.
  const track = verb === "create" ? (progress: object) => context.save({ id, tags_all: tags, ...progress }) : () => {};
  const deployed = await runDeploy({ ...input, tags, source_hash: plannedHash(context) }, writing, track);
  recordTagWrite(taggingOf(context));
  return { ...deployed, id, tags_all: deployed.tags_all ?? tags };
}

checkWith(webserverDeployment, { skip: "the API has no list of deploys" });
