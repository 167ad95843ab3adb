import { Button, Code, Container, Paper, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";
import { useRouteError } from "react-router";

import { PageHeader } from "@/components/PageHeader";
import { EmptyState } from "@/components/States";

export function CrashPage() {
  const error = useRouteError();
  return (
    <Container size="sm" py="xl">
      <PageHeader title="This page failed" />
      <Paper withBorder role="alert">
        <EmptyState
          icon={CircleAlert}
          title="The dashboard could not show this page"
          action={<Button onClick={() => location.reload()}>Reload</Button>}
        >
          <Text inherit mb="xs">
            If the server was just upgraded, reloading fetches the new version.
          </Text>
          {error instanceof Error && <Code>{error.message}</Code>}
        </EmptyState>
      </Paper>
    </Container>
  );
}
