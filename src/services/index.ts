// One line for each service.

export { appgw } from "./appgw";
export { balancers } from "./balancers";
export { caches } from "./caches";
export { compute } from "./compute";
export { databases } from "./databases";
export { dns } from "./dns";
export { fleets } from "./fleets";
export { images } from "./images";
export { messaging } from "./messaging";
export { network } from "./network";
export { remote } from "./remote";
export { storage } from "./storage";
export { tenant } from "./tenant";
export { userdata } from "./userdata";
export { webservers } from "./webservers";
