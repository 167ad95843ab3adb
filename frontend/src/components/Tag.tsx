import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import classes from "./Tag.module.css";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad" | "info";

interface Props {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  children: ReactNode;
}

/** A short status. Its words carry the meaning, and the tone only repeats it. */
export function Tag({ tone = "neutral", icon: Icon, title, children }: Props) {
  const style =
    tone === "neutral"
      ? { color: "var(--td-muted)", background: "var(--td-hover)" }
      : { color: `var(--td-${tone})`, background: `var(--td-${tone}-bg)` };
  return (
    <span className={classes.tag} style={style} title={title}>
      {Icon && <Icon size={13} aria-hidden />}
      {children}
    </span>
  );
}
