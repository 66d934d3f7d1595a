import { ApiError } from "./api-error";

export const DEFAULT_ENDPOINT = "https://api.frostmoln.cloud/api";

export type Query = { readonly [name: string]: string };

/** `origin` says where the text came from. The text itself is not repeated, since it may hold a password. */
export function parseEndpoint(text: string, origin: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new ApiError(`${origin} is not an http or https URL. It should look like ${DEFAULT_ENDPOINT}.`);
}

/** The path is appended to the endpoint's own, so a trailing slash or a proxy's sub-path works. */
export function urlFor(endpoint: URL, path: string, query: Query = {}): URL {
  const url = new URL(endpoint);
  url.pathname = endpoint.pathname.replace(/\/+$/, "") + path;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}

/** Without the login and the query, either of which may be secret. */
export const shown = (url: URL): string => url.origin + url.pathname;

export const isLoopback = ({ hostname }: URL): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/.test(hostname);

export const isFitForTokens = (url: URL): boolean => url.protocol === "https:" || isLoopback(url);

/** Builds a path in which each ID or name stays one segment. */
export function path(parts: TemplateStringsArray, ...ids: readonly (string | null)[]): string {
  return String.raw({ raw: parts }, ...ids.map(segment));
}

function segment(id: string | null): string {
  // Escaping leaves dots as they are, and these would address the collection or a sibling.
  if (!id || id === "." || id === "..") throw new ApiError(`${JSON.stringify(id ?? "")} cannot be an ID or a name.`);
  return encodeURIComponent(id);
}
