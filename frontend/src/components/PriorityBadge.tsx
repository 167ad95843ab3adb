import { Info, OctagonAlert, TriangleAlert } from "lucide-react";

import { Tag } from "./Tag";

const PRIORITIES = {
  P0: { tone: "bad", icon: OctagonAlert, meaning: "Work is failing" },
  P1: { tone: "warn", icon: TriangleAlert, meaning: "Work is slowed or capped" },
  P2: { tone: "info", icon: Info, meaning: "A risk or an opportunity" },
} as const;

interface Props {
  priority: keyof typeof PRIORITIES;
  count?: number;
}

/** Each priority has its own text and shape, so it never depends on colour alone. */
export function PriorityBadge({ priority, count }: Props) {
  const { tone, icon, meaning } = PRIORITIES[priority];
  return (
    <Tag tone={tone} icon={icon} title={meaning}>
      {count === undefined ? priority : `${priority} × ${count}`}
    </Tag>
  );
}
