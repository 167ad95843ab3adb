import type { LoadTest, Phase } from "./api";

export const PHASE_COLOUR: Record<Phase, string> = {
  before: "var(--td-muted)",
  after: "var(--td-chart)",
};

export const timeOf = (test: LoadTest) => Date.parse(test.ended_at ?? test.created_at);

export const idsOf = (tests: LoadTest[], phase: Phase) =>
  tests.filter((test) => test.phase === phase).map(({ id }) => id);

/** The newest run, and the others of its change and tool. `tests` is newest first. */
export function likeTheNewest(tests: LoadTest[]): string[] {
  const [newest] = tests;
  return tests
    .filter((test) => test.change_id === newest?.change_id && test.run.tool === newest.run.tool)
    .map(({ id }) => id);
}
