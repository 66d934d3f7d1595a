// What the registry holds.
import { ApiError, isGone } from "../../api/api-error";
import { listAll, listOnce } from "../../api/paging";
import {
  catalog,
  computed,
  listOf,
  lookup,
  notEmpty,
  nullableString,
  number,
  object,
  required,
  string,
} from "../../engine";
import { adviseToEnable } from "./common";

const repositories = catalog(
  { path: "/registry/repositories", key: "data" },
  {
    name: computed(string, "Name of the repository, without the namespace."),
    artifact_count: computed(number, "Number of images and other artifacts."),
    pull_count: computed(number, "Number of pulls."),
    created_at: computed(nullableString, "Time of creation."),
    updated_at: computed(nullableString, "Time of the last change."),
  },
);

export const repositoriesLookup = lookup({
  noun: "repositories",
  doc: "The repositories in the tenant's container registry.",
  attributes: {
    repositories: computed(listOf(object(repositories.attributes)), "The repositories, in the platform's order."),
  },
  read: async (_, api) => ({ repositories: await listOnce(api, repositories).catch(adviseToEnable) }),
});

const artifacts = catalog(
  { path: "/registry/artifacts", key: "data", paging: "page" },
  {
    digest: computed(string, "Digest of the artifact, such as `sha256:…`."),
    tags: computed(listOf(string), "Tags of the artifact."),
    size_bytes: computed(number, "Size in bytes."),
    pushed_at: computed(nullableString, "Time of the push."),
    pulled_at: computed(nullableString, "Time of the last pull, or null if there was none."),
  },
);

/** The platform's ways to write "never". */
const NEVER = /^(0001|1970)-01-01/;

export const artifactsLookup = lookup({
  noun: "artifacts",
  doc: "The images and other artifacts in one repository of the tenant's container registry.",
  attributes: {
    repository: required(string, "Name of the repository, without the namespace, such as `team/app`.", {
      check: notEmpty,
    }),
    artifacts: computed(listOf(object(artifacts.attributes)), "The artifacts. Their order may change between reads."),
  },
  async read({ repository }, api) {
    const rows = await listAll(api, { ...artifacts, query: { repository } }).catch((error: unknown) => {
      if (!isGone(error)) return adviseToEnable(error);
      throw new ApiError(
        `There is no repository ${JSON.stringify(repository)}. Write its name without the registry's host and namespace.`,
      );
    });
    // The order can shift between pages, which repeats rows.
    const unique = [...new Map(rows.map((row) => [row.digest, row])).values()];
    return { artifacts: unique.map((row) => (NEVER.test(row.pulled_at ?? "") ? { ...row, pulled_at: null } : row)) };
  },
});
