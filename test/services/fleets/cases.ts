import { DEBIAN, UBUNTU } from "../../support/cloud";

export default {
  launch_template: {
    kind: "launchTemplates",
    notImported: ["user_data"],
    async setUp(mock) {
      const vpc = await mock.seed("vpcs", { name: "template", cidrBlock: "10.85.0.0/16" });
      const other = await mock.seed("vpcs", { name: "template-other", cidrBlock: "10.86.0.0/16" });
      const group = await mock.seed("securityGroups", { name: "template", vpcId: other.id });
      return {
        values: { name: "it", flavor_id: "gp1.small", image_id: UBUNTU, vpc_id: vpc.id, user_data: "#!/bin/sh\none" },
        updates: {
          name: "renamed",
          flavor_id: "gp1.medium",
          image_id: DEBIAN,
          vpc_id: other.id,
          ssh_key_ids: ["ops"],
          security_group_ids: [group.id],
          user_data: "#!/bin/sh\ntwo",
          metadata: { role: "web" },
        },
      };
    },
    untested: { user_data_wo_version: "it excludes user_data, so the service's own tests change it" },
  },
  scale_group: {
    kind: "scaleGroups",
    // A delete names no operation.
    failureReason: /no room|still there/,
    async setUp(mock) {
      const { id: vpcId } = await mock.seed("vpcs", { name: "group", cidrBlock: "10.87.0.0/16" });
      const subnet = async (n) =>
        (await mock.seed("subnets", { name: `group-${n}`, vpcId, cidrBlock: `10.87.${n}.0/24` })).id;
      const template = async (name) => (await mock.seed("launchTemplates", { name, vpcId })).id;
      const subnetId = await subnet(1);
      const balancer = await mock.seed("loadBalancers", { name: "group", vpcId, subnetId });
      const pool = await mock.seed("lbPools", { loadBalancerId: balancer.id });
      return {
        values: {
          name: "it",
          launch_template_id: await template("first"),
          min_size: 0,
          max_size: 2,
          desired_capacity: 1,
          subnet_ids: [subnetId],
        },
        updates: {
          name: "renamed",
          launch_template_id: await template("second"),
          max_size: 4,
          desired_capacity: 2,
          min_size: 1,
          subnet_ids: [await subnet(2)],
          load_balancer_pool_ids: [pool.id],
          health_check_type: "both",
          health_check_grace_period: 60,
          cooldown_seconds: 30,
          warmup_seconds: 10,
          termination_policy: "newest_first",
        },
      };
    },
  },
};
