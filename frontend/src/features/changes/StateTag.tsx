import {
  Check,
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
  closed: { label: "Closed", tone: "neutral", icon: GitPullRequestClosed },
};

export function StateTag({ state }: { state: ChangeState }) {
  const { label, tone, icon } = STATES[state];
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
