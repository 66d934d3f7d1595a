import { TrieRouter } from "hono/router/trie-router";

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A broken escape names no object, and gets that object's 404.
    return text;
  }
}

/** Routes by "METHOD /path". */
export class Router<Handler> {
  readonly routes = new Set<string>();
  private readonly trie = new TrieRouter<{ handler: Handler; names: string[] }>();

  add(route: string, handler: Handler): void {
    const [, method, path] = /^([A-Z]+) (\/\S*)$/.exec(route) ?? [];
    if (!method || !path) throw new Error(`The mock's route "${route}" is not of the form "GET /path".`);
    const shape = route.replace(/:\w+/g, ":id");
    if (this.routes.has(shape)) throw new Error(`The mock has two routes for ${route}.`);
    this.routes.add(shape);
    // Numbered, so that a path may use one name twice.
    const names: string[] = [];
    const numbered = path.replace(/:\w+/g, () => `:p${names.push(`p${names.length + 1}`)}`);
    this.trie.add(method, numbered, { handler, names });
  }

  /** Of several matches, the one with the fewest parameters wins. */
  match(method: string, path: string): { handler: Handler; params: string[] } | undefined {
    const [matches] = this.trie.match(method === "HEAD" ? "GET" : method, path);
    const [best] = matches.toSorted(([a], [b]) => a.names.length - b.names.length);
    if (!best) return undefined;
    const [{ handler, names }, values] = best;
    return { handler, params: names.map((name) => decode(String(values[name]))) };
  }
}
