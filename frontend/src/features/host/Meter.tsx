import { Box } from "@mantine/core";

/** The share of a limit from which its bar warns. */
export const NEAR = 0.8;

interface Props {
  /** Of the limit. */
  fraction: number;
  tone?: "chart" | "warn" | "bad";
}

/** A bar that repeats a number beside it, so screen readers skip it. */
export function Meter({ fraction, tone = "chart" }: Props) {
  const width = `${Math.min(Math.max(fraction, 0), 1) * 100}%`;
  return (
    <Box aria-hidden h={5} bg="var(--td-border)" bdrs={3} style={{ overflow: "hidden" }}>
      <Box h="100%" w={width} bg={`var(--td-${tone})`} />
    </Box>
  );
}
