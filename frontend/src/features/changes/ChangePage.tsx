import { Button, Grid, Paper, Select, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useParams } from "react-router";

import { PageHeader } from "@/components/PageHeader";
import { Section } from "@/components/Section";
import { Loaded, LoadingState } from "@/components/States";
import { Time } from "@/components/Time";
import { useSlots } from "@/lib/features";
import { plural } from "@/lib/format";

import { Activity } from "./Activity";
import { type Change, changeQuery, patchUrl, ticketUrl } from "./api";
import { Findings } from "./Findings";
import { Review } from "./Review";
import { StateTag } from "./StateTag";
import { ManualSteps, Steps } from "./Steps";

const FileDiff = lazy(async () => ({ default: (await import("./diff/FileDiff")).FileDiff }));

export function ChangePage() {
  const { changeId = "" } = useParams();
  const query = useQuery(changeQuery(changeId));
  return (
    <Loaded query={query}>{(change) => <ChangeView key={change.id} change={change} />}</Loaded>
  );
}

function ChangeView({ change }: { change: Change }) {
  const { changePanels } = useSlots();
  const [hostId, setHostId] = useState<string | null>(null);
  const host = change.hosts.find(({ id }) => id === hostId) ?? change.hosts[0];
  const files = host?.plan.changes ?? [];
  return (
    <>
      <PageHeader
        title={change.title}
        parents={[{ label: "Changes", to: "/changes" }]}
        badge={<StateTag state={change.state} />}
        description={
          <>
            #{change.number} · created by {change.author} <Time value={change.created_at} />
          </>
        }
        actions={
          <>
            {host && files.length > 0 && (
              <DownloadButton href={patchUrl(change, host)} label="Download patch" />
            )}
            <DownloadButton href={ticketUrl(change)} label="Download ticket" />
          </>
        }
      />
      <Grid gutter="xl">
        <Grid.Col span={{ base: 12, lg: 8.5 }} miw={0}>
          <Stack gap="xl">
            {change.description && (
              <Paper withBorder p="md">
                <Text style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
                  {change.description}
                </Text>
              </Paper>
            )}
            {change.hosts.length > 1 && (
              <Select
                label="Host"
                description={`A review covers all ${change.hosts.length} hosts. Each has diffs of its own files.`}
                data={change.hosts.map(({ id, name }) => ({ value: id, label: name }))}
                value={host?.id}
                onChange={setHostId}
                allowDeselect={false}
                searchable
              />
            )}
            {host && (
              <>
                <Findings host={host} />
                <Section
                  title="Files changed"
                  description={plural(files.length, "file")}
                  variant="plain"
                >
                  <Suspense fallback={<LoadingState label="Loading diffs" />}>
                    <Stack>
                      {files.map((file) => (
                        <FileDiff key={file.path} file={file} />
                      ))}
                    </Stack>
                  </Suspense>
                </Section>
                <ManualSteps steps={host.plan.manual} />
                <Steps host={host} />
              </>
            )}
            {changePanels.map(({ id, Component }) => (
              <Suspense key={id} fallback={<LoadingState />}>
                <Component changeId={change.id} hosts={change.hosts} />
              </Suspense>
            ))}
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 3.5 }} miw={0}>
          <Stack gap="xl">
            <Review change={change} />
            <Activity events={change.events} />
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}

function DownloadButton({ href, label }: { href: string; label: string }) {
  return (
    <Button
      component="a"
      href={href}
      download
      variant="default"
      leftSection={<Download size={15} aria-hidden />}
    >
      {label}
    </Button>
  );
}
