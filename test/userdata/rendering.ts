import { UserDataError } from "../../src/userdata/problem";
import { renderIgnition } from "../../src/userdata/render-ignition";

/** `butane(body, "flatcar 1.0.0")`. The body starts on line 3. */
export const butane = (body, version = "fcos 1.5.0") => `variant: ${version.replace(" ", "\nversion: ")}\n${body}\n`;

export const rendered = (content, options) => JSON.parse(renderIgnition(content, options).text);

export const told = (problems) =>
  problems.map(({ line, path, summary, detail }) => `${line} ${path}: ${summary}. ${detail}`);

export const warningsOf = (content, options) => told(renderIgnition(content, options).warnings);

export function refusal(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof UserDataError) return told(error.problems).join("\n");
    throw error;
  }
  return "accepted";
}

export const errorsOf = (content, options) => refusal(() => renderIgnition(content, options));
