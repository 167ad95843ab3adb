import type { Schemas } from "@/api/client";
import { formatNumber, plural } from "@/lib/format";

type Check = Schemas["Check"];

/** What needs a person's attention comes first. */
const ORDER: Check["status"][] = ["fired", "errored", "skipped", "passed"];

export function sortChecks(checks: Check[]): Check[] {
  return checks.toSorted((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
}

/** "6 checks: 1 fired, 2 skipped, 3 passed". */
export function summariseChecks(checks: Check[]): string {
  if (checks.length === 0) return "No checks ran";
  const parts = ORDER.flatMap((status) => {
    const count = checks.filter((check) => check.status === status).length;
    return count > 0 ? `${formatNumber(count)} ${status}` : [];
  });
  return `${plural(checks.length, "check")}: ${parts.join(", ")}`;
}
