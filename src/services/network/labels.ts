import type { Api } from "../../api/api";
import type { Collection } from "../../api/collection";
import type { Tags } from "../../api/shapes";

interface Relabelling {
  readonly id: string;
  readonly input: { readonly name: string; readonly description: string | null };
  step(names: readonly ("name" | "description" | "tags")[], write: (tags?: Tags) => Promise<unknown>): Promise<void>;
}

/** All that can change in a VPC, a subnet or a security group. PUT merges by field, and `""` clears a description. */
export const updateLabels = (api: Api, objects: Collection<unknown>, { id, input, step }: Relabelling) =>
  step(["name", "description", "tags"], (tags) =>
    api.send({
      method: "PUT",
      path: objects.pathOf(id),
      body: { name: input.name, description: input.description ?? "", tags },
    }),
  );
