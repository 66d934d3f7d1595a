import * as v from "valibot";
import { parse } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { addressSet, lowerCase, reversed, rewrappedPem } from "../../platform/spellings";
import type { Service } from "../../service";
import { authorizationKind } from "./authorizations";
import { backendKind } from "./backends";
import { catalogRoutes } from "./catalog";
import { certificateKind } from "./certificates";
import { guarded } from "./common";
import { configApplyRoutes } from "./config-apply";
import { gatewayKind } from "./gateways";
import { healthCheckKind } from "./health-checks";
import { listenerKind } from "./listeners";
import { poolKind } from "./pools";
import { routeKind } from "./routes";
import { sampleCertificate } from "./sample-certificate";
import { settings } from "./settings";
import { attachmentRoutes } from "./waf-attachments";
import { policyKind } from "./waf-policies";
import { publicationControl, publicationRoutes } from "./waf-publication";
import { exclusionKind, ruleKind } from "./waf-rules";

const sampleRequest = v.strictObject({ host: v.optional(v.pipe(v.string(), v.maxBytes(253))) });

export const appgw: Service = {
  name: "appgw",
  kinds: [
    gatewayKind,
    listenerKind,
    routeKind,
    poolKind,
    backendKind,
    healthCheckKind,
    authorizationKind,
    certificateKind,
    policyKind,
    ruleKind,
    exclusionKind,
  ],
  routes: guarded({ ...catalogRoutes, ...configApplyRoutes, ...attachmentRoutes, ...publicationRoutes }),
  controlRoutes: {
    ...publicationControl,
    "POST /appgw/sample-certificate": ({ body }) => json(sampleCertificate(parse(sampleRequest, body).host)),
  },
  settings,
  quotas: ["applicationGateways"],
  spellings: {
    allowedCidrs: addressSet,
    deniedCidrs: addressSet,
    host: lowerCase,
    tlsServerName: lowerCase,
    chainPem: rewrappedPem,
    tlsCaCertificate: rewrappedPem,
    geoCountries: reversed,
    requestHeadersRemove: reversed,
    requestHeadersSetNames: reversed,
    responseHeadersSetNames: reversed,
    allowedMethods: reversed,
    allowedRequestContentTypes: reversed,
    effectiveAllowedMethods: reversed,
    effectiveAllowedRequestContentTypes: reversed,
  },
};
