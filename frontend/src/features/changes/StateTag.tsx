import { Group } from "@mantine/core";
import {
  BadgeCheck,
  Check,
  RotateCcw,
  TriangleAlert,
  CheckCheck,
  GitPullRequestArrow,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
  Undo2,
} from "lucide-react";

import { Tag, type Tone } from "@/components/Tag";

import type { ChangeState } from "./api";

const STATES: Record<ChangeState, { label: string; tone: Tone; icon: LucideIcon }> = {
  draft: { label: "Draft", tone: "neutral", icon: GitPullRequestDraft },
  "in-review": { label: "In review", tone: "info", icon: GitPullRequestArrow },
  "changes-requested": { label: "Changes requested", tone: "warn", icon: Undo2 },
  approved: { label: "Approved", tone: "good", icon: Check },
  applied: { label: "Applied", tone: "accent", icon: CheckCheck },
  verified: { label: "Verified", tone: "good", icon: BadgeCheck },
  "rolled-back": { label: "Rolled back", tone: "warn", icon: RotateCcw },
  closed: { label: "Closed", tone: "neutral", icon: GitPullRequestClosed },
};

export function StateTag({ state, stale }: { state: ChangeState; stale?: boolean }) {
  const { label, tone, icon } = STATES[state];
  return (
    <Group gap={6}>
      <Tag tone={tone} icon={icon}>
        {label}
      </Tag>
      {stale && (
        <Tag tone="warn" icon={TriangleAlert}>
          Stale
        </Tag>
      )}
    </Group>
  );
}
