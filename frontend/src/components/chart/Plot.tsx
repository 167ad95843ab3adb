import { Area, AreaChart, CartesianGrid, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";

import { formatCompact, formatDuration, formatQuantity } from "@/lib/format";

import { samples, type Series } from "./series";
import { timeTicks, valueTicks } from "./ticks";

const AXIS = { tick: { fontSize: 11, fill: "var(--td-muted)" }, tickLine: false, axisLine: false };

const TOOLTIP = {
  padding: "4px 8px",
  border: "1px solid var(--td-border)",
  borderRadius: 6,
  background: "var(--td-surface)",
  fontSize: 12,
};

interface Props {
  series: Series;
  height: number;
  syncId?: string;
}

export default function Plot({ series, height, syncId }: Props) {
  const { label, unit, threshold } = series;
  const data = samples(series);
  const bytes = /^(bytes|B)(\/s)?$/.test(unit);
  // Against its own peak, 3% of memory would look like a full chart.
  const reach = threshold ?? (unit === "%" ? 100 : 0);
  const ticks = valueTicks([...data.map(({ value }) => value), reach], bytes);
  const tick = (value: number) =>
    bytes || unit === "%" ? formatQuantity(value, unit) : formatCompact(value);
  return (
    <AreaChart
      responsive
      title={label}
      data={data}
      syncId={syncId}
      syncMethod="value"
      style={{ width: "100%", height }}
      margin={{ top: 16, right: 12, bottom: 0, left: 0 }}
    >
      <CartesianGrid vertical={false} stroke="var(--td-border)" />
      <XAxis
        {...AXIS}
        dataKey="seconds"
        type="number"
        domain={[0, "dataMax"]}
        height={22}
        ticks={timeTicks(Math.max(data.at(-1)?.seconds ?? 0, 0))}
        tickFormatter={formatDuration}
      />
      <YAxis
        {...AXIS}
        width={bytes ? 68 : 42}
        ticks={ticks}
        interval={0}
        domain={[Math.min(...ticks), Math.max(...ticks)]}
        tickFormatter={tick}
      />
      <Tooltip
        isAnimationActive={false}
        contentStyle={TOOLTIP}
        itemStyle={{ padding: 0, color: "var(--td-text)", fontWeight: 600 }}
        labelStyle={{ color: "var(--td-muted)" }}
        cursor={{ stroke: "var(--td-muted)" }}
        labelFormatter={(seconds) => `at ${formatDuration(Number(seconds))}`}
        formatter={(value) => [formatQuantity(Number(value), unit)]}
      />
      <Area
        dataKey="value"
        isAnimationActive={false}
        dot={data.length === 1}
        stroke="var(--td-chart)"
        strokeWidth={1.6}
        fill="var(--td-chart)"
        fillOpacity={0.1}
      />
      {threshold != null && (
        <ReferenceLine
          y={threshold}
          stroke="var(--td-bad)"
          strokeDasharray="4 4"
          label={{
            value: formatQuantity(threshold, unit),
            position: "insideBottomRight",
            fontSize: 11,
            fill: "var(--td-bad)",
          }}
        />
      )}
    </AreaChart>
  );
}
