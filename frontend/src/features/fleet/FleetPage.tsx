import { Box, Paper, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus, Server } from "lucide-react";

import { DialogButton } from "@/components/DialogButton";
import { PageHeader } from "@/components/PageHeader";
import { EmptyState, Loaded } from "@/components/States";
import { plural } from "@/lib/format";

import { AddHost } from "./AddHost";
import { fleetQuery } from "./api";
import { FleetTotals } from "./FleetTotals";
import { HostList } from "./HostList";

function NoHosts() {
  return (
    <Paper withBorder px="md" pb={40}>
      <EmptyState icon={Server} title="Add your first host">
        The agent samples a host and uploads what it finds. The host appears here as soon as it
        enrols.
      </EmptyState>
      <Box maw={620} mx="auto">
        <AddHost />
      </Box>
    </Paper>
  );
}

export function FleetPage() {
  const fleet = useQuery(fleetQuery);
  const hosts = fleet.data?.hosts ?? 0;
  return (
    <>
      <PageHeader
        title="Fleet"
        description={hosts > 0 && `${plural(hosts, "host")}, by worst open finding.`}
        actions={
          hosts > 0 && (
            <DialogButton label="Add host" variant="default" leftSection={<Plus size={15} />}>
              <AddHost />
            </DialogButton>
          )
        }
      />
      <Loaded query={fleet}>
        {(summary) =>
          summary.hosts === 0 ? (
            <NoHosts />
          ) : (
            <Stack gap="xl">
              <FleetTotals summary={summary} />
              <HostList />
            </Stack>
          )
        }
      </Loaded>
    </>
  );
}
