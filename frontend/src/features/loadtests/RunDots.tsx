import { formatPercent, formatQuantity } from "@/lib/format";

import type { FigureChange } from "./api";
import { PHASE_COLOUR } from "./runs";

/** Each run as a dot, over the interval in which the value after lies. */
export function RunDots({ figure }: { figure: FigureChange }) {
  const { name, before, low, high, before_runs, after_runs } = figure;
  const isShare = name === "error_rate" || name === "unserved";
  const format = (value: number) =>
    isShare ? formatPercent(value) : formatQuantity(value, name === "ok_rps" ? "/s" : "ms");
  const reached = (change: number) =>
    Math.max(isShare ? before + change : before * (1 + change), 0);
  const band = low === null || high === null ? null : ([reached(low), reached(high)] as const);
  const runs = [...before_runs, ...after_runs];
  // A wild interval runs off the edge instead of squeezing the dots together.
  const most = Math.min(Math.max(...runs, ...(band ?? [])), 2 * Math.max(...runs));
  const least = Math.min(...runs, ...(band ?? []));
  const place = (value: number) =>
    most === least ? 50 : 4 + (92 * (Math.min(value, most) - least)) / (most - least);
  const x = (value: number) => `${place(value)}%`;
  const [old, fresh] = [before_runs, after_runs].map((side) => side.map(format).join(", "));
  return (
    <svg
      width="100%"
      height={34}
      role="img"
      aria-label={`Before: ${old}. After: ${fresh}.`}
      display="block"
    >
      {band && (
        <rect
          x={x(band[0])}
          width={`${place(band[1]) - place(band[0])}%`}
          y={17}
          height={14}
          rx={3}
          fill={PHASE_COLOUR.after}
          opacity={0.2}
        />
      )}
      <line x1={x(before)} x2={x(before)} y1={0} y2={34} stroke={PHASE_COLOUR.before} />
      {before_runs.map((value, index) => (
        <circle
          key={index}
          cx={x(value)}
          cy={9}
          r={3.5}
          fill="var(--td-surface)"
          stroke={PHASE_COLOUR.before}
        >
          <title>{format(value)}</title>
        </circle>
      ))}
      {after_runs.map((value, index) => (
        <circle
          key={index}
          cx={x(value)}
          cy={24}
          r={3.5}
          fill={PHASE_COLOUR.after}
          stroke="var(--td-surface)"
          strokeWidth={0.5}
        >
          <title>{format(value)}</title>
        </circle>
      ))}
    </svg>
  );
}
