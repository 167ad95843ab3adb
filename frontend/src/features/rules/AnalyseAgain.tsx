import { RefreshCw } from "lucide-react";

import { api, unwrap } from "@/api/client";
import { useHasRole } from "@/api/session";
import { ConfirmButton } from "@/components/ConfirmButton";
import { plural } from "@/lib/format";
import { notifySuccess } from "@/lib/notify";

async function queue() {
  const { hosts } = await unwrap(api.POST("/api/v1/reanalysis"));
  notifySuccess(`Queued for ${plural(hosts, "host")}. Pages update as each one finishes.`);
}

export function AnalyseAgain() {
  if (!useHasRole("admin")) return null;
  return (
    <ConfirmButton
      leftSection={<RefreshCw size={14} />}
      title="Analyse every host again?"
      message="Each host's latest bundle goes through today's rules and thresholds. Findings may open or resolve, and send their notifications."
      confirmLabel="Analyse again"
      onConfirm={queue}
    >
      Analyse all hosts again
    </ConfirmButton>
  );
}
