import { capitalise } from "@/lib/format";

export const inWords = (name: string) =>
  capitalise(name.replaceAll("_", " ")).replace("oidc", "single sign-on");

/** An entry's detail as one line, without what is empty. */
export function describeDetail(detail: Record<string, unknown>): string {
  const show = (value: unknown): string => {
    if (Array.isArray(value)) return value.map(show).join(", ");
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  return Object.entries(detail)
    .filter(([, value]) => value !== null && show(value) !== "")
    .map(([key, value]) => `${key.replaceAll("_", " ")}: ${show(value)}`)
    .join(" · ");
}

/** The API's filters for those in the page's address. Days are the reader's own, and inclusive. */
export function toFilters(params: URLSearchParams): Record<string, string> {
  const midnight = (name: string, daysLater: number) => {
    const day = new Date(`${params.get(name)}T00:00`);
    day.setDate(day.getDate() + daysLater);
    return day.getFullYear() >= 1970 && day.getFullYear() < 9999 ? day.toISOString() : null;
  };
  const filters = {
    q: params.get("q"),
    action: params.get("action"),
    outcome: params.get("outcome"),
    since: midnight("from", 0),
    until: midnight("to", 1),
  };
  return Object.fromEntries(
    Object.entries(filters).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
}
