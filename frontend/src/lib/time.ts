const absolute = new Intl.DateTimeFormat("en-GB", {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  timeZoneName: "short",
});

const STEPS = [
  { seconds: 86_400, one: "day", many: "days" },
  { seconds: 3600, one: "h", many: "h" },
  { seconds: 60, one: "min", many: "min" },
];

/** The zone in which a typed time is read: "Europe/Berlin". */
export const localZone = () => absolute.resolvedOptions().timeZone;

/** In the viewer's zone, which it names: "3 Mar 2026, 14:05:09 CET". */
export function formatTime(iso: string): string {
  return absolute.format(new Date(iso));
}

/** "5 min ago", "in 7 days". Under a minute either way is "just now", as clocks differ. */
export function formatRelative(iso: string, now: number): string {
  const elapsed = (now - Date.parse(iso)) / 1000;
  const step = STEPS.find(({ seconds }) => Math.abs(elapsed) >= seconds);
  if (!step) return "just now";
  const count = Math.round(Math.abs(elapsed) / step.seconds);
  const span = `${count} ${count === 1 ? step.one : step.many}`;
  return elapsed > 0 ? `${span} ago` : `in ${span}`;
}
