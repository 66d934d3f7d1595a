/** Seeds a VPC and a subnet, and gives them as a managed instance's arguments. */
export async function seedPlace(mock) {
  const vpc = await mock.seed("vpcs");
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  return { vpc_id: vpc.id, subnet_id: subnet.id };
}

/** Seeds a managed instance in a network of its own. */
export async function seedManaged(mock, kind, fields = {}) {
  const { vpc_id, subnet_id } = await seedPlace(mock);
  return mock.seed(kind, { vpcId: vpc_id, subnetId: subnet_id, ...fields });
}

/** The body of each write since the requests were last forgotten, by what follows the instance's ID. */
export const writesOf = async (mock) =>
  (await mock.requests())
    .filter(({ method }) => method !== "GET")
    .map(({ method, path, body }) => [
      `${method} ${path.replace(/^.*\/tenants\/[^/]+\/\w+\/?[^/]*/, "")}`.trim(),
      body,
    ]);

/** Changes the body of every successful reply to a GET of such a path. */
export const editReplies = (mock, path, edit) =>
  mock.intercept(async (request, proceed) => {
    const reply = await proceed();
    if (request.method !== "GET" || !path.test(request.path) || reply.status !== 200) return reply;
    return { ...reply, body: JSON.stringify(edit(JSON.parse(reply.body))) };
  });

/** Puts other values into an object's state, as an older release would have left it. */
export function editState(tf, address, values) {
  const all = tf.instances();
  tf.setState({ ...all, [address]: { ...all[address], attributes: { ...all[address].attributes, ...values } } });
}
