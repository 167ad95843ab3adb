import { Button, Modal, Select, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Gauge, Upload } from "lucide-react";
import { useState } from "react";

import { useHasRole } from "@/api/session";
import { LoadMore } from "@/components/LoadMore";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";

import { loadTestsQuery } from "./api";
import { Comparison } from "./Comparison";
import { RunTable } from "./RunTable";
import { UploadForm } from "./UploadForm";

export function ChangeLoadTests({
  changeId,
  hosts,
}: {
  changeId: string;
  hosts: { id: string; name: string }[];
}) {
  const [chosen, setChosen] = useState<string | null>(null);
  const hostId = chosen ?? hosts[0]?.id;
  return (
    <>
      {hosts.length > 1 && (
        <Select
          label="Load tests of"
          data={hosts.map(({ id, name }) => ({ value: id, label: name }))}
          value={hostId}
          onChange={setChosen}
          allowDeselect={false}
          searchable
        />
      )}
      {hostId && <HostLoadTests hostId={hostId} changeId={changeId} />}
    </>
  );
}

export function HostLoadTests({ hostId, changeId }: { hostId: string; changeId?: string }) {
  const query = useInfiniteQuery(loadTestsQuery(hostId, changeId));
  const [opened, { open, close }] = useDisclosure();
  const tests = query.data ?? [];
  const add = useHasRole("engineer") && (
    <Button
      variant="default"
      size="xs"
      leftSection={<Upload size={14} aria-hidden />}
      onClick={open}
    >
      Add result
    </Button>
  );
  return (
    <Stack gap="xl">
      <Section title="Before and after" actions={add} variant="flush">
        <Loaded query={query}>
          {() =>
            tests.length ? (
              <Comparison key={hostId} tests={tests} />
            ) : (
              <EmptyState icon={Gauge} title="No load tests yet">
                Run the same <code>wrk --latency</code> test before and after a change, and add what
                it prints.
              </EmptyState>
            )
          }
        </Loaded>
      </Section>
      {tests.length > 0 && (
        <Section title="Runs" variant="flush">
          <RunTable tests={tests} showChange={!changeId} />
          <LoadMore query={query} />
        </Section>
      )}
      <Modal opened={opened} onClose={close} title="Add a load-test result" size="lg">
        <UploadForm
          hostId={hostId}
          changeId={changeId}
          initialPhase={tests.length ? "after" : "before"}
          onDone={close}
        />
      </Modal>
    </Stack>
  );
}
