import { ActionIcon } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import { useState } from "react";

import { copyText } from "@/lib/clipboard";
import { notifyError } from "@/lib/notify";

import classes from "./Command.module.css";

/** A command, link or token with a copy button. It wraps, so nothing hidden is ever copied. */
export function Command({ children, label = "command" }: { children: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  const reset = useTimeout(() => setCopied(false), 1500);
  const copy = () =>
    copyText(children).then(() => {
      setCopied(true);
      reset.start();
    }, notifyError);
  return (
    <div className={classes.box} role="group" aria-label={label}>
      <pre className={classes.text}>
        <code>{children}</code>
      </pre>
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label={copied ? "Copied" : `Copy ${label}`}
        onClick={copy}
      >
        {copied ? <Check size={15} color="var(--td-good)" /> : <Copy size={15} />}
      </ActionIcon>
    </div>
  );
}
