// Images are pushed to the registry itself, so only the control routes make repositories and artifacts.
import { hash } from "node:crypto";
import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { list } from "../../http/list";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { parse, requiredText } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { requireRegistry } from "./registry";
import { settings } from "./settings";

interface Repository extends Stored {
  pullCount: number;
}

interface Artifact extends Stored {
  parent: Repository;
  imageTags: string[] | null;
  sizeBytes: number;
  pulledAt: string;
}

const repositories = store<Repository>({ noun: "repository", key: "name" });
const artifacts = store<Artifact>({ noun: "artifact", parent: repositories });

export const repositoryKind = kind(repositories, {
  name: "registryRepositories",
  path: "/registry/repositories",
  wire: (repository, _spell, tenant) => ({
    name: repository.name,
    artifactCount: artifacts.all(tenant, repository).length,
    pullCount: repository.pullCount,
    createdAt: repository.createdAt,
    updatedAt: repository.updatedAt ?? repository.createdAt,
  }),
  guard: requireRegistry,
  create: {
    seedOnly: true,
    body: v.object({ name: requiredText, pullCount: v.optional(count, 0) }),
    make: ({ name, pullCount }, { tenant }) => ({ ...newRecord(tenant, "active", { name }), pullCount }),
  },
  get: false,
  list: { key: "data", paging: "none" },
  control: { seedDefaults: { name: "team/app" }, sharedFields: ["createdAt"] },
});

const artifactWire: Wire<Artifact> = ({ id, imageTags, sizeBytes, createdAt, pulledAt }) => ({
  digest: `sha256:${hash("sha256", id)}`,
  tags: imageTags,
  sizeBytes,
  pushedAt: createdAt,
  pulledAt,
});

function listArtifacts(call: Call) {
  const { repository } = parse(v.object({ repository: requiredText }), call.query);
  const rows = artifacts.all(call.tenant, repositories.require(call.tenant, repository));
  if (settings.of(call.tenant).registryRepeatsArtifacts) rows.push(...rows.slice(0, 2));
  return list(call, rows, artifactWire, { key: "data", paging: "page", defaultLimit: 20, totalKey: null });
}

export const artifactKind = kind(artifacts, {
  name: "registryArtifacts",
  path: "/registry/artifacts",
  wire: artifactWire,
  guard: requireRegistry,
  create: {
    seedOnly: true,
    body: v.object({
      tags: v.nullish(v.array(v.string()), null),
      sizeBytes: v.optional(count, 3_000_000_000),
      pulledAt: v.optional(v.string(), "0001-01-01T00:00:00Z"),
    }),
    make: ({ tags, ...input }, { tenant, parent }) => ({
      ...newRecord(tenant, "active"),
      ...input,
      parent,
      imageTags: tags,
    }),
  },
  get: false,
  routes: { "GET /registry/artifacts": listArtifacts },
  control: { parentField: "repository", sharedFields: ["createdAt"] },
});
