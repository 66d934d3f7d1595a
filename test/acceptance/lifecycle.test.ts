import { test } from "vitest";
import { mainLifecycle } from "./main-lifecycle";

test("a stack with two instances applies, plans nothing, and is destroyed", () => mainLifecycle("default"));
