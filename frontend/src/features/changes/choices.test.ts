import { expect, test } from "vitest";

import { choicesOf, optionsOf } from "./choices";

const edit = (id: string, suggested: string) => ({ id, setting: id, trade_off: null, suggested });
const offer = (id: string) => ({ id, setting: id, trade_off: "Spins a core." });

const choices = choicesOf([
  { changes: [{ edits: [edit("queue", "4096"), edit("pool", "40")] }], offers: [offer("poll")] },
  { changes: [{ edits: [edit("queue", "8192")] }], offers: [offer("pin")] },
]);

test("an edit that several hosts have is one choice, with each host's value", () => {
  expect(choices.map(({ id, included, suggested }) => [id, included, suggested])).toEqual([
    ["queue", true, ["4096", "8192"]],
    ["pool", true, ["40"]],
    ["poll", false, []],
    ["pin", false, []],
  ]);
});

test("only a ticked trade-off is accepted, and only a ticked edit keeps its value", () => {
  const values: Record<string, string> = { queue: " 2048 ", pool: "99" };
  const ticked = (id: string) => ["queue", "poll"].includes(id);
  expect(optionsOf(choices, ticked, (id) => values[id] ?? "")).toEqual({
    drop: ["pool"],
    accept_risks: ["poll"],
    values: { queue: "2048" },
  });
});
