/** Adds a command and its diagnostics to the story that a failure prints. */
export function tell(story, title, { actions, diagnostics, killed, interrupted }) {
  story.push(`${title}${killed ? ", killed" : ""}${interrupted ? ", interrupted" : ""}: ${JSON.stringify(actions)}`);
  story.push(...diagnostics.map(({ address, summary, detail }) => `  ${address}: ${summary}: ${detail}`));
}
