/** What takes traffic now: members with a weight and backends in use, of machines that run and are not being deleted. */
async function capacityOf(mock, beingDeleted) {
  const all = await mock.control("GET", "/objects");
  const live = all.instances.filter(({ id, status }) => status === "ACTIVE" && !beingDeleted.includes(id));
  const machineAt = (address) => live.find(({ privateIps }) => privateIps.includes(address));
  const members = all.lbMembers.filter(({ weight }) => weight > 0).map(({ address }) => machineAt(address));
  const backends = all.applicationGateways[0].serving.backends.map((backend) => {
    const [address, port] = backend.split(":");
    const machine = machineAt(address);
    const opens = ({ targetSecurityGroupId, portMin }) =>
      portMin === Number(port) && machine?.securityGroupIds.includes(targetSecurityGroupId);
    return all.appgwAuthorizations.some(opens);
  });
  const count = (list) => list.filter(Boolean).length;
  return {
    members: count(members),
    backends: count(backends),
    deadEnds: members.length - count(members) + backends.length - count(backends),
  };
}

/** Call `after` with each request once the mock has it. `shortfalls` then has each moment with less than `least`. */
export function watchCapacity(mock, least) {
  const beingDeleted = [];
  const moments = [];
  return {
    moments,
    async after({ method, path }) {
      if (method === "GET") return;
      if (method === "DELETE") beingDeleted.push(path.split("/").at(-1));
      moments.push({ request: `${method} ${path}`, ...(await capacityOf(mock, [...beingDeleted])) });
    },
    shortfalls: () => moments.filter((now) => now.members < least || now.backends < least || now.deadEnds > 0),
  };
}
