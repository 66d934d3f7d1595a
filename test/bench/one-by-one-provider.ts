// The baseline for the API rows when no other build is given: this provider, but refreshing as the vendor's does,
// with a request for each instance and then one for its groups.
import { serveTerraform } from "../../src/plugin/serve";
import { frostmoln } from "../../src/provider";
import { findGroups, instances } from "../../src/services/compute/instances";

async function read(prior, context) {
  const api = await context.provider.platform.api(context);
  await instances.find(api, prior.id);
  if (prior.security_groups) await findGroups(api, prior.id);
  return prior;
}

const frostmoln_instance = async () => ({ ...(await frostmoln.resources.frostmoln_instance()), read });
serveTerraform({ ...frostmoln, resources: { ...frostmoln.resources, frostmoln_instance } });
