import { Group, Text } from "@mantine/core";

import type { Schemas } from "@/api/client";

import { directionOf, worstOf } from "./trend";

const SLOTS = 24;
const HEIGHT = 16;
const BARS = {
  P0: { height: 16, fill: "var(--td-bad)" },
  P1: { height: 10, fill: "var(--td-warn)" },
  P2: { height: 6, fill: "var(--td-info)" },
  none: { height: 2, fill: "var(--td-good)" },
};

/** A bar for each recent capture. The worse its worst finding, the taller the bar. */
export function TrendBars({ points }: { points: Schemas["TrendPoint"][] }) {
  if (points.length === 0) return null;
  const worst = points.map(worstOf);
  return (
    <Group gap={8} wrap="nowrap">
      <svg width={SLOTS * 3} height={HEIGHT} role="img" style={{ flex: "none" }}>
        <title>{`Worst finding in each capture, the oldest first: ${worst.join(", ")}`}</title>
        <rect y={HEIGHT - 1} width="100%" height={1} fill="var(--td-border)" />
        {worst.map((level, index) => (
          <rect
            key={index}
            x={(SLOTS - worst.length + index) * 3}
            y={HEIGHT - BARS[level].height}
            width={2}
            {...BARS[level]}
          />
        ))}
      </svg>
      <Text fz="xs" c="dimmed" style={{ whiteSpace: "nowrap" }}>
        {directionOf(points)}
      </Text>
    </Group>
  );
}
