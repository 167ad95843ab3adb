import { Alert, Box, Button, Group, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { CircleAlert, CircleCheck } from "lucide-react";

import { ConfirmButton } from "@/components/ConfirmButton";
import { DialogButton } from "@/components/DialogButton";
import { notifyError } from "@/lib/notify";

import { type Integration, removeIntegration, testIntegration } from "./api";
import { IntegrationForm } from "./IntegrationForm";
import { EVENTS, KINDS } from "./kinds";

function describe({ settings }: Integration): string {
  const parts = [KINDS[settings.kind].label];
  if ("url" in settings) parts.push(settings.url);
  if ("project" in settings) parts.push(settings.project);
  if ("recipients" in settings) parts.push(settings.recipients.join(", "));
  if ("events" in settings) {
    parts.push(settings.events.map((event) => EVENTS[event]).join(", ") || "Paused");
  }
  return parts.join(" · ");
}

export function IntegrationRow({ integration }: { integration: Integration }) {
  const { id, name, settings } = integration;
  const test = useMutation({ mutationFn: () => testIntegration(id), onError: notifyError });
  const Icon = test.data?.ok ? CircleCheck : CircleAlert;
  return (
    <Box component="li" p="md">
      <Group gap="xs">
        <Box flex="1 1 16rem" style={{ overflowWrap: "anywhere" }}>
          <Text fw={550}>{name}</Text>
          <Text fz="xs" c="dimmed">
            {describe(integration)}
          </Text>
        </Box>
        <Button
          variant="default"
          size="compact-sm"
          loading={test.isPending}
          onClick={() => test.mutate()}
        >
          Test connection
        </Button>
        <DialogButton label="Edit" variant="default" size="compact-sm">
          {(close) => (
            <IntegrationForm
              kinds={[settings.kind]}
              saved={integration}
              onSaved={() => {
                test.reset();
                close();
              }}
            />
          )}
        </DialogButton>
        <ConfirmButton
          size="compact-sm"
          title={`Remove “${name}”?`}
          message={
            "events" in settings
              ? "Messages that are still waiting will not be sent."
              : "Its tickets stay in the tracker, but changes lose their links and add no more comments."
          }
          confirmLabel="Remove"
          onConfirm={() => removeIntegration(id)}
        >
          Remove
        </ConfirmButton>
      </Group>
      {test.data && (
        <Alert
          color={test.data.ok ? "green" : "red"}
          mt="sm"
          p="xs"
          icon={<Icon size={16} aria-hidden />}
        >
          {test.data.ok ? "Connected." : "The test failed."} {test.data.message}
        </Alert>
      )}
    </Box>
  );
}
