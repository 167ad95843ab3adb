import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FlaskConical } from "lucide-react";

import { useHasRole } from "@/api/session";
import { DialogButton } from "@/components/DialogButton";
import { Section } from "@/components/Section";
import { EmptyState } from "@/components/States";

import { readinessQuery } from "./api";
import { ExperimentList } from "./ExperimentList";
import { Obstacles, Start } from "./Start";

export default function HostExperiments({ hostId }: { hostId: string }) {
  const { data: readiness } = useQuery(readinessQuery(hostId));
  const mayStart = useHasRole("engineer");
  return (
    <Stack>
      {readiness && <Obstacles readiness={readiness} />}
      <Section
        title="Experiments"
        description="Each round changes the limit that binds, and keeps the change only if it helps."
        variant="flush"
        actions={
          mayStart && (
            <DialogButton label="Start experiment" disabled={readiness?.obstacles.length !== 0}>
              <Start hostId={hostId} />
            </DialogButton>
          )
        }
      >
        <ExperimentList
          hostId={hostId}
          empty={
            <EmptyState icon={FlaskConical} title="No experiments on this host">
              An experiment puts the host under load, and may reload or restart its services. A
              staging host suits it best.
            </EmptyState>
          }
        />
      </Section>
    </Stack>
  );
}
