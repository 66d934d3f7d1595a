// What other services may use.
export { type Binding, bindings, wouldHaveNoGrant } from "./bindings";
