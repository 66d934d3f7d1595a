// What other services may use.
export { FLAVORS, type Flavor, usableFlavor } from "./flavors";
export { DEFAULT_IMAGE_ID, type Image, images, imageWire } from "./images";
export { type Instance, instances } from "./instance";
export { launchInstance } from "./instances";
export { sshKeys } from "./ssh-keys";
