export const CLUSTERS = "/api/v1/tenants/22222222-0000-4000-8000-000000000001/kubernetes-clusters";
export const NODE_FLAVOR = "k8s.gp1.medium";
export const WINDOW = { days: ["sat", "mon"], start_time: "02:00", duration_hours: 6, time_zone: "Europe/Stockholm" };

export async function seedPlace(mock) {
  const vpc = await mock.seed("vpcs", { name: "kubernetes" });
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  return { vpc_id: vpc.id, subnet_id: subnet.id };
}

export async function seedCluster(mock, fields = {}) {
  const { vpc_id, subnet_id } = await seedPlace(mock);
  return mock.seed("kubernetesClusters", { vpcId: vpc_id, subnetId: subnet_id, ...fields });
}
