// One line for each service.
export { compute } from "./compute";
export { databases } from "./databases";
export { dns } from "./dns";
export { network } from "./network";
export { remote } from "./remote";
export { storage } from "./storage";
export { userdata } from "./userdata";
