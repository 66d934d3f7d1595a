import { expect, test } from "vitest";
import { asComputed, object, optional, required, string } from "../../src/engine";

test("an attribute that a data source reports stays sensitive, at any depth", () => {
  const secret = optional(string, "A secret.", { sensitive: true });
  const { password, login } = asComputed({ password: secret, login: required(object({ secret }), "A login.") }, [
    "password",
    "login",
  ]);
  expect(password).toMatchObject({ mode: "computed", sensitive: true });
  expect(login.type.attributes.secret).toMatchObject({ mode: "computed", sensitive: true });
});
