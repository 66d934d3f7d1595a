import { inProcess } from "../../support/in-process";
import { seedPlace } from "../../support/managed";

export const [PG, MY] = ["frostmoln_postgres_instance.it", "frostmoln_mysql_instance.it"];

/** `pg(values)` and `my(values)` give a configuration with one instance. */
export async function withNetwork(settings = {}) {
  const run = await inProcess(settings);
  const place = await seedPlace(run.mock);
  const common = { name: "it", flavor_id: "db.gp1.small", storage_gb: 20, ...place };
  return {
    ...run,
    place,
    pg: (values = {}) => ({ [PG]: { ...common, version: "16", ...values } }),
    my: (values = {}) => ({ [MY]: { ...common, version: "8.4", ...values } }),
    seed: (fields = {}) => run.mock.seed("databases", { subnetId: place.subnet_id, ...fields }),
  };
}
