import { expect, test } from "vitest";

import { causesOf, symptomsOf } from "./chain";

const local = (id: string, cause?: string) => ({
  id,
  host_id: "web",
  hostname: "web",
  rule: id,
  subject: "s",
  priority: "P0" as const,
  title: id,
  caused_by: cause ? `${cause}:s` : null,
});
const ids = (steps: { id: string }[]) => steps.map(({ id }) => id);

test("a chain runs through this host and on to others", () => {
  const [errors, pool, database] = [local("errors", "pool"), local("pool"), local("database")];
  const links = [{ symptom: pool, cause: database, via: "10.0.0.7:3306" }];
  expect(ids(causesOf(errors, [errors, pool], links))).toEqual(["pool", "database"]);
  expect(ids(symptomsOf(database, links))).toEqual(["pool"]);
});

test("findings from different captures that name each other end the chain", () => {
  const [a, b] = [local("a", "b"), local("b", "a")];
  expect(ids(causesOf(a, [a, b], []))).toEqual(["b"]);
});
