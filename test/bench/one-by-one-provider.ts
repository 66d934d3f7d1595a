// The baseline for the API rows when no other build is given: this provider, but refreshing as the vendor's does,
// with a request for each object, and another for an instance's groups.
import { serveTerraform } from "../../src/plugin/serve";
import { frostmoln } from "../../src/provider";

function oneByOne(resource) {
  async function read(prior, context) {
    const api = await context.provider.platform.api(context);
    await resource.find(api, prior);
    await resource.type.readMore?.(resource.pathOf(prior), prior, { ...context, api });
    return prior;
  }
  return resource.type ? { ...resource, read } : resource;
}

const resources = Object.entries(frostmoln.resources).map(([name, load]) => [name, () => load().then(oneByOne)]);
serveTerraform({ ...frostmoln, resources: Object.fromEntries(resources) });
