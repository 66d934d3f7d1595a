// Which scenarios apply to which type. It is written down, so that a regression cannot take its own tests away.
// traits.test.ts fails when a type behaves otherwise.
//
// writes  The steps that write to the API: Create, Update and Delete.
// slow    The steps with a write that starts an operation.
// object  Whether a create POSTs an object of the type's own.
// edits   Which of `local`, `replacements` and `refused` the case has.
const TABLE = `
type                            writes  slow  object  edits
api_key                         CUD     -     yes     replacements
iam_policy                      CUD     -     yes     -
iam_policy_attachment           CD      -     -       replacements
application_gateway             CUD     CD    yes     replacements
appgw_listener                  CUD     -     yes     replacements
appgw_route                     CUD     -     yes     replacements
appgw_backend_pool              CUD     -     yes     replacements
appgw_backend                   CUD     -     yes     replacements
appgw_backend_authorization     CUD     -     yes     local replacements
appgw_health_check              CUD     -     -       replacements
appgw_certificate               CUD     -     yes     replacements
appgw_config_apply              C       C     -       -
appgw_waf_policy                CUD     -     yes     replacements
appgw_waf_rule                  CUD     -     -       replacements
appgw_waf_exclusion             CUD     -     -       replacements
appgw_waf_policy_attachment     CUD     -     -       replacements
appgw_waf_policy_publication    C       -     -       -
load_balancer                   CUD     CD    yes     replacements refused
lb_listener                     CUD     CUD   yes     replacements refused
lb_pool                         CUD     CUD   yes     replacements refused
lb_member                       CUD     CUD   yes     local replacements
lb_health_monitor               CUD     CUD   yes     replacements
bucket                          CUD     -     yes     replacements
bucket_cors_configuration       CUD     -     -       replacements
bucket_lifecycle_configuration  CUD     -     -       replacements
s3_credential                   CUD     -     yes     local replacements
redis_instance                  CUD     CU    yes     replacements refused
valkey_instance                 CUD     CU    yes     replacements refused
instance                        CUD     CUD   yes     replacements refused
ssh_key                         CUD     -     yes     -
instance_port_security_groups   CU      CU    -       -
postgres_instance               CUD     CU    yes     replacements refused
mysql_instance                  CUD     CU    yes     replacements refused
postgres_backup                 CUD     -     yes     replacements
mysql_backup                    CUD     -     yes     replacements
postgres_read_replica           CUD     C     yes     replacements
mysql_read_replica              CUD     C     yes     replacements
dns_zone                        CUD     -     yes     replacements
dns_record                      CUD     -     yes     replacements
launch_template                 CUD     -     yes     -
scale_group                     CUD     CD    yes     -
image                           CUD     C     yes     replacements
kubernetes_cluster              CUD     U     yes     local replacements refused
kubernetes_node_pool            CUD     -     yes     replacements
workload_identity_binding       CUD     -     yes     replacements
messaging_instance              CUD     C     yes     replacements refused
messaging_vhost                 CD      CD    yes     replacements
messaging_user                  CD      CD    yes     local replacements
messaging_permission            CUD     CUD   -       replacements
vpc                             CUD     CD    yes     local replacements refused
subnet                          CUD     CD    yes     replacements
gateway                         CUD     -     yes     local refused
vpc_route                       CD      -     yes     replacements
security_group                  CUD     CD    yes     local
security_group_rule             CD      CD    yes     replacements
public_ip                       CUD     CUD   yes     local
public_ip_association           CD      CD    -       -
container_registry              CU      -     -       -
container_registry_cache        CUD     -     yes     replacements
container_registry_credential   CUD     -     yes     replacements
container_registry_retention    CUD     -     -       -
secret                          CUD     -     yes     replacements refused
volume                          CUD     CUD   yes     -
volume_attachment               CD      CD    -       -
snapshot                        CUD     CD    yes     replacements
tenant_default_tags             CUD     -     -       local
tag_color                       CUD     -     yes     -
nginx_instance                  CUD     CUD   yes     replacements refused
apache_instance                 CUD     CUD   yes     replacements refused
webserver_domain                CUD     -     yes     replacements
webserver_deployment            CU      C     -       -
`;

export const STEPS = ["create", "update", "delete"];

const stepsIn = (letters) => STEPS.filter((step) => letters.includes(step[0].toUpperCase()));

function parseRow(row) {
  const [name, writes, slow, object, ...edits] = row.split(/ +/);
  const traits = {
    writes: stepsIn(writes),
    slowWrites: stepsIn(slow),
    makesObject: object === "yes",
    edits: edits.filter((edit) => edit !== "-"),
  };
  return [name, traits];
}

/** By the type's name without "frostmoln_". */
export const TRAITS = Object.fromEntries(TABLE.trim().split("\n").slice(1).map(parseRow));
