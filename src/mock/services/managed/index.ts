import type { Service } from "../../service";
import { settings } from "./settings";

/** The switches that databases, caches, brokers and web servers share. */
export const managed: Service = { name: "managed", settings };
