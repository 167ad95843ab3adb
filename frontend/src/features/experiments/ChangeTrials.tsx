import { Text } from "@mantine/core";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";

import { useHasRole } from "@/api/session";
import { DialogButton } from "@/components/DialogButton";
import { Section } from "@/components/Section";

import { experimentsQuery, readinessQuery } from "./api";
import { ExperimentList } from "./ExperimentList";
import { Start } from "./Start";

interface Props {
  changeId: string;
  hosts: { id: string }[];
}

/** Only a change of one host can be a round. */
export default function ChangeTrials({ changeId, hosts: [host, ...others] }: Props) {
  return host && others.length === 0 && <Trials changeId={changeId} hostId={host.id} />;
}

function Trials({ changeId, hostId }: { changeId: string; hostId: string }) {
  const { data: trials } = useInfiniteQuery(experimentsQuery({ change_id: changeId }));
  const { data: readiness } = useQuery(readinessQuery(hostId));
  const canStart = useHasRole("engineer") && readiness?.obstacles.length === 0;
  if (!canStart && !trials?.length) return null;
  return (
    <Section
      title="Experiments"
      variant="flush"
      actions={
        canStart && (
          <DialogButton label="Put to the test" variant="default">
            <Start hostId={hostId} changeId={changeId} />
          </DialogButton>
        )
      }
    >
      <ExperimentList
        changeId={changeId}
        empty={
          <Text p="md" size="sm" c="dimmed">
            An experiment measures the host, applies this change once it is approved, measures
            again, and rolls it back unless it helps.
          </Text>
        }
      />
    </Section>
  );
}
