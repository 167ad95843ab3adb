import { formatRelative, formatTime } from "@/lib/time";
import { useNow } from "@/lib/useNow";

interface Props {
  value: string | null | undefined;
  /** Shows the date, time and zone, instead of "5 min ago" with those on hover. */
  absolute?: boolean;
  fallback?: string;
}

export function Time({ value, absolute = false, fallback = "never" }: Props) {
  const now = useNow();
  if (!value) return fallback;
  const [exact, relative] = [formatTime(value), formatRelative(value, now)];
  return (
    <time dateTime={value} title={absolute ? relative : exact} style={{ whiteSpace: "nowrap" }}>
      {absolute ? exact : relative}
    </time>
  );
}
