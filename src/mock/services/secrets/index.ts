import type { Service } from "../../service";
import { secretKind, settings } from "./secrets";

export const secrets: Service = { name: "secrets", kinds: [secretKind], settings };
