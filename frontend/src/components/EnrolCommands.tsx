import { Stack, Text } from "@mantine/core";

import { Command } from "./Command";

/** What to run on a host so that it joins the fleet. */
export function EnrolCommands({ token }: { token: string }) {
  return (
    <Stack gap={8}>
      <Text fz="sm">
        1. Copy <code>tunediff-agent</code> to the host, and enrol it.
      </Text>
      <Command label="enrol command">
        {`sudo tunediff-agent enroll --server ${location.origin} --token ${token}`}
      </Command>
      <Text fz="sm" mt={8}>
        2. Start it. Collecting changes nothing on the host.
      </Text>
      <Command label="run command">sudo tunediff-agent run</Command>
    </Stack>
  );
}
