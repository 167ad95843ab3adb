import { Box, Center, Group, Skeleton, Text } from "@mantine/core";
import { lazy, Suspense } from "react";

import { formatQuantity } from "@/lib/format";

import { type Series, summarise } from "./series";

const Plot = lazy(() => import("./Plot"));

interface Props {
  series: Series;
  height?: number;
  /** Charts with the same id share a cursor. */
  syncId?: string;
  /** Turn it off under a heading that already names the series. */
  caption?: boolean;
}

/** One measurement over a capture. The chart library loads only when one is shown. */
export function TimeSeriesChart({ series, height = 150, syncId, caption = true }: Props) {
  const summary = summarise(series);
  const show = (value: number) => formatQuantity(value, series.unit);
  return (
    <Box component="figure" aria-label={series.label} m={0} miw={0}>
      {caption && (
        <Group component="figcaption" justify="space-between" align="baseline" gap="0 12px" mb={6}>
          <Text fz="sm" fw={550}>
            {series.label}
          </Text>
          {summary && (
            <Text fz="xs" c="dimmed">
              mean {show(summary.mean)} · peak {show(summary.peak)}
            </Text>
          )}
        </Group>
      )}
      {summary ? (
        <Suspense fallback={<Skeleton height={height} />}>
          <Plot series={series} height={height} syncId={syncId} />
        </Suspense>
      ) : (
        <Center h={height} c="dimmed" fz="sm">
          No samples
        </Center>
      )}
    </Box>
  );
}
