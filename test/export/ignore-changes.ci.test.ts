import { test } from "vitest";
import { cloud, instance, seedNetwork } from "../support/cloud";

// An import reads these arguments, so the schema calls them computed, and Terraform treats those differently here.
test.each(["default", "1.10", "tofu"])(
  "ignore_changes keeps the network of an instance that was not imported, with %s",
  async (cli) => {
    const { tf, mock, deploy } = await cloud({ cli });
    const { placement } = await seedNetwork(mock);
    const both = (values) =>
      instance(values, "lifecycle {\nignore_changes = all\n}") +
      instance(
        { name: "db", ...values },
        `lifecycle {\nignore_changes = [${Object.keys(placement)}]\n}`,
        "frostmoln_instance.db",
      );
    await deploy(both(placement));
    tf.configure(both({}));
    await tf.expectEmptyPlan();
  },
);
