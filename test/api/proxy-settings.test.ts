import { expect, test } from "vitest";
import { proxyFor } from "../../src/api/proxy-settings";

const API = new URL("https://api.example.com/api");

test.each([
  ["proxy.corp:3128", { scheme: "http", host: "proxy.corp", port: 3128 }],
  [" 10.0.0.1:8080\r", { scheme: "http", host: "10.0.0.1", port: 8080 }],
  ["proxy", { scheme: "http", host: "proxy", port: 80 }],
  ["me:100%@[fd00::1]:81", { host: "fd00::1", port: 81, user: "me", password: "100%" }],
  ["HTTPS://proxy/", { scheme: "https", port: 443 }],
  ["socks5://proxy", { scheme: "socks5", port: 1080 }],
  ["socks5h://a%20b:c%40d@proxy:80", { scheme: "socks5", port: 80, user: "a b", password: "c@d" }],
])("HTTPS_PROXY=%j", (HTTPS_PROXY, expected) => expect(proxyFor(API, { HTTPS_PROXY })).toMatchObject(expected));

test.each(["ftp://me:hunter2@proxy", "http://me:hunter2#@proxy", "me:hunter2@proxy:99999", "socks5://"])(
  "%s is refused by the variable's name, without its password",
  (https_proxy) => expect(() => proxyFor(API, { https_proxy })).toThrow(/^https_proxy is not(?!.*hunter2)/),
);

test("lower case comes first, an empty variable is unset, and https falls back on HTTP_PROXY", () => {
  expect(proxyFor(API, { https_proxy: "a", HTTPS_PROXY: "b", http_proxy: "c" }).host).toBe("a");
  expect(proxyFor(API, { https_proxy: "", HTTPS_PROXY: "b" }).host).toBe("b");
  expect(proxyFor(API, { HTTP_PROXY: "d" }).host).toBe("d");
  expect(proxyFor(new URL("http://api.example.com"), { HTTPS_PROXY: "b" })).toBeUndefined();
});

test.each([
  ["", "10.0.0.1", false],
  ["", "127.8.0.1", true],
  ["", "LOCALHOST:8080", true],
  ["", "[::1]", true],
  ["", "[::ffff:127.0.0.1]", true],
  ["", "localhost.example.com", false],
  ["a, *", "api.example.com", true],
  ["EXAMPLE.com", "api.example.com", true],
  ["a b,.example.com,", "example.com", true],
  ["*.example.com", "api.example.com", true],
  ["ample.com,", "example.com", false],
  ["example.com:443", "example.com", true],
  ["example.com:443", "example.com:8443", false],
  ["bücher.example", "www.bücher.example", true],
  ["10.0.0.0/8", "10.255.0.1:8443", true],
  ["10.0.0.0/8", "11.0.0.1", false],
  ["10.0.0.0/8", "[::ffff:10.0.0.1]", true],
  ["0.0.0.0/0", "example.com", false],
  ["10.0.0.0/33", "10.0.0.0", false],
  ["10.0.0.0/8,fd00::/8", "[fd12::1]", true],
  ["fd00::/8", "10.0.0.1", false],
  ["fd00:0::1", "[fd00::1]:8443", true],
  ["[fd00::1]:8443", "[fd00::1]:8443", true],
  ["0.0.1", "10.0.0.1", false],
])("NO_PROXY=%j and %s: direct is %s", (NO_PROXY, host, direct) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: "proxy", NO_PROXY }) === undefined).toBe(direct);
});
