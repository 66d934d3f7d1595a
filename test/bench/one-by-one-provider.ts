// The baseline for the API rows when no other build is given: this provider, but refreshing as the vendor's does,
// with a request for each object, and another for an instance's groups.
import { openStore } from "../../src/engine/read/store";
import { serveTerraform } from "../../src/plugin/serve";
import { frostmoln } from "../../src/provider";

function oneByOne(resource) {
  async function read(prior, context) {
    const api = await context.provider.platform.api(context);
    const store = openStore(resource.type, prior);
    if (!(await store.find(api, prior.id))) throw new Error("The object is gone.");
    await resource.type.readMore?.(
      { id: prior.id, path: store.pathOf(prior.id), found: Promise.resolve(null) },
      prior,
      { ...context, api },
    );
    return prior;
  }
  return resource.type ? { ...resource, read } : resource;
}

const resources = Object.entries(frostmoln.resources).map(([name, load]) => [name, () => load().then(oneByOne)]);
serveTerraform({ ...frostmoln, resources: Object.fromEntries(resources) });
