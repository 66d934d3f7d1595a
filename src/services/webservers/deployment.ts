// A deployment outlives its deploys: each new archive makes another. So this is no entity, and hands the latest to one.

import { factsOf } from "../../api/api-error";
import { digestOfFile } from "../../api/upload";
import {
  checkWith,
  computed,
  desiredTags,
  type Input,
  identifier,
  nullableString,
  type Running,
  recordTagWrite,
  required,
  run,
  type State,
  strictTags,
  string,
  tagAttributes,
  taggingOf,
  UNKNOWN,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import { deploy, NOT_STARTED, runDeploy, TIMEOUTS } from "./deploy";

const attributes = {
  ...deploy.declared,
  id: identifier("ID of the instance."),
  source_archive: required(string, "Path of a `.tar.gz` file. Its top level becomes the site's root."),
  source_hash: computed(
    nullableString,
    "SHA-256 of the archive, in hex. When it changes, the archive is deployed again.",
  ),
  deploy_id: computed(nullableString, "ID of the latest deploy."),
  ...tagAttributes(strictTags),
};
type Attributes = typeof attributes;

const isLive = ({ deploy_id, source_hash, status }: State<Attributes>, hash: unknown) =>
  deploy_id !== null && hash === source_hash && status !== "failed" && status !== NOT_STARTED;

const plannedHash = ({ planned }: Running<Attributes>) =>
  typeof planned.source_hash === "string" ? planned.source_hash : null;

export const webserverDeployment = run({
  noun: "deployment",
  nameAttribute: "instance_id",
  key: ["instance_id"],
  doc: "The content of an Nginx or Apache instance, deployed from a local archive.",
  notes: `Each plan hashes the archive, and plans a deploy if the hash has changed or the latest deploy failed. Build the archive
before the plan, with fixed file times, or every build will have a new hash. If the apply itself builds the archive, make
\`source_archive\` depend on a value that is unknown until the apply.

Destroying this leaves the content online. After an import, the next apply deploys.`,
  attributes,
  tags: strictTags,
  timeouts: TIMEOUTS,
  async plan({ prior, planned, signal, set, warn }) {
    const unreadable = (error: unknown) => {
      if (signal.aborted) throw error;
      warn(
        "The archive cannot be read",
        `${messageOf(error)} Unless this apply builds it first, the apply fails.`,
        "source_archive",
      );
      return null;
    };
    const archive = planned.source_archive;
    // An import knows no archive, and neither does the configuration that is generated from it.
    if (archive === "" && prior?.source_archive === "") return;
    const hash = typeof archive === "string" ? await digestOfFile(archive, "sha256", signal).catch(unreadable) : null;
    if (prior && hash !== null && isLive(prior, hash)) return;
    set({ source_hash: hash ?? UNKNOWN, deploy_id: UNKNOWN, status: UNKNOWN, tags_all: UNKNOWN });
  },

  async run(input, running) {
    const { prior, signal } = running;
    const hash = prior && (plannedHash(running) ?? (await digestOfFile(input.source_archive, "sha256", signal)));
    if (!prior || !isLive(prior, hash)) return deployArchive(input, running);
    const retagging = { input, prior: { ...prior, id: prior.deploy_id }, changed: (name: string) => name === "tags" };
    const shown = await deploy.update?.(retagging, running);
    return shown ? { ...shown, id: prior.id } : null;
  },
  async observe(prior, reading) {
    const { instance_id, deploy_id, source_archive, tags_all } = prior;
    if (deploy_id === null)
      return { id: instance_id, source_archive: source_archive ?? "", tags_all: tags_all ?? new Map() };
    const shown = await deploy.read({ ...prior, id: deploy_id }, reading);
    return shown && { ...shown, id: prior.id };
  },
});

async function deployArchive(input: Input<Attributes>, running: Running<Attributes>) {
  const tags = desiredTags(new Map(), null, input.tags, taggingOf(running));
  const id = input.instance_id;
  const { prior, save, discard } = running;
  function track(progress: { status: string }): void {
    if (!prior) save({ id, tags_all: tags, ...progress });
    // Once a deploy is started, nobody knows which archive is live. With no hash, the next apply deploys either one.
    else if (progress.status !== NOT_STARTED) save({ source_hash: null });
  }
  const archive = { ...input, tags, source_hash: plannedHash(running) };
  const deployed = await runDeploy(archive, running, track).catch((error: unknown) => {
    // What has failed for certain leaves state as it was.
    if (!factsOf(error).outcomeUnknown) discard();
    throw error;
  });
  recordTagWrite(taggingOf(running));
  const shown = deployed.tags_all;
  // An error would have the archive, which is live by now, deployed again.
  if (shown && [...tags].some(([key, value]) => shown.get(key) !== value))
    running.warn(
      "The deploy does not show its tags",
      "The archive is live. The next apply sets the tags again.",
      "tags",
    );
  return { ...deployed, id, tags_all: deployed.tags_all ?? tags };
}

checkWith(webserverDeployment, { skip: "the API has no list of deploys" });
