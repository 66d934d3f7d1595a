import { serveTerraform } from "../../../src/plugin/serve";
import { toyProvider } from "./provider";

serveTerraform(toyProvider);
