import { expect, test } from "vitest";

import { problemToError } from "./errors";

test.each([
  [{ title: "Conflict", detail: "That email is taken." }, "That email is taken."],
  [{ title: "Conflict", detail: "" }, "Conflict"],
  [{ detail: [{ msg: "not text" }] }, "The server answered with HTTP 409."],
  ["<html>A proxy's page</html>", "The server answered with HTTP 409."],
  [null, "The server answered with HTTP 409."],
])("the body %j gives a message fit to show", (body, message) => {
  expect(problemToError(409, body)).toMatchObject({ status: 409, message });
});
