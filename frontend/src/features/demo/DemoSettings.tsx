import { Button, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";

import { demoQuery, loadDemo } from "@/api/demo";
import { Section } from "@/components/Section";
import { ErrorAlert, Loaded } from "@/components/States";

import { RemoveDemo } from "./RemoveDemo";

export default function DemoSettings() {
  const demo = useQuery(demoQuery);
  const load = useMutation({ mutationFn: loadDemo });
  return (
    <Section title="Demo" description="A small fleet to look around in.">
      <Loaded query={demo}>
        {({ hosts }) => (
          <Stack align="flex-start" gap="sm">
            <Text fz="sm" maw={640}>
              Its bundles and load tests were recorded on real nginx, Spring Boot and MariaDB in
              TuneDiff’s lab, and this server analyses them like any others. Only their host names
              and times are changed.
            </Text>
            <ErrorAlert error={load.error} />
            {hosts > 0 ? (
              <RemoveDemo />
            ) : (
              <Button loading={load.isPending} onClick={() => load.mutate()}>
                Load the demo
              </Button>
            )}
          </Stack>
        )}
      </Loaded>
    </Section>
  );
}
