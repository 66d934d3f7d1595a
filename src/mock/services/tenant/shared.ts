// What other services may use.
export { root as rootCertificate } from "./certificates";
