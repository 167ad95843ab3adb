import { Power, RefreshCw, RotateCcw, Zap } from "lucide-react";

import { capitalise } from "@/lib/format";

import { Tag } from "./Tag";

const RISK_TONES = { low: "neutral", medium: "warn", high: "bad" } as const;

const ACTIVATIONS = {
  live: { label: "Applies live", tone: "neutral", icon: Zap },
  reload: { label: "Needs a reload", tone: "neutral", icon: RefreshCw },
  restart: { label: "Needs a restart", tone: "warn", icon: RotateCcw },
  reboot: { label: "Needs a reboot", tone: "bad", icon: Power },
} as const;

export function RiskTag({ risk }: { risk: keyof typeof RISK_TONES }) {
  return <Tag tone={RISK_TONES[risk]}>{capitalise(risk)} risk</Tag>;
}

export function ActivationTag({ activation }: { activation: keyof typeof ACTIVATIONS }) {
  const { label, tone, icon } = ACTIVATIONS[activation];
  return (
    <Tag tone={tone} icon={icon}>
      {label}
    </Tag>
  );
}
