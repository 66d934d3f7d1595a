import type { ApiService } from "../../engine";

export const network: ApiService = {
  resources: {
    frostmoln_vpc: async () => (await import("./vpc")).vpc,
    frostmoln_vpc_route: async () => (await import("./vpc-route")).vpcRoute,
    frostmoln_subnet: async () => (await import("./subnet")).subnet,
    frostmoln_gateway: async () => (await import("./gateway")).gateway,
    frostmoln_security_group: async () => (await import("./security-group")).securityGroup,
    frostmoln_security_group_rule: async () => (await import("./security-group-rule")).securityGroupRule,
    frostmoln_public_ip: async () => (await import("./public-ip")).publicIp,
    frostmoln_public_ip_association: async () => (await import("./public-ip-association")).publicIpAssociation,
  },
  dataSources: {
    frostmoln_vpc: async () => (await import("./vpc")).vpcLookup,
    frostmoln_vpc_routes: async () => (await import("./vpc-route")).vpcRoutesLookup,
    frostmoln_subnet: async () => (await import("./subnet")).subnetLookup,
    frostmoln_gateway: async () => (await import("./gateway")).gatewayLookup,
    frostmoln_public_ip: async () => (await import("./public-ip")).publicIpLookup,
    frostmoln_security_group: async () => (await import("./security-group")).securityGroupLookup,
    frostmoln_security_group_rules: async () => (await import("./security-group-rule")).securityGroupRulesLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
