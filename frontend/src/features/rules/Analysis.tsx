import { Anchor, Box, Group, Stack, Text, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { Link } from "react-router";

import { api, unwrap } from "@/api/client";
import { useHasRole } from "@/api/session";
import { DialogButton } from "@/components/DialogButton";
import { type Fields, Form } from "@/components/Form";
import { Rows } from "@/components/Rows";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { plural } from "@/lib/format";

import { AnalyseAgain } from "./AnalyseAgain";
import { retentionQuery, thresholdsQuery } from "./api";
import { Override } from "./Thresholds";

interface RetentionFormProps {
  hours: number;
  historyDays: number;
  onDone: () => void;
}

function RetentionForm({ hours, historyDays, onDone }: RetentionFormProps) {
  const save = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(
        api.PUT("/api/v1/retention", {
          body: { hours: Number(field("hours")), history_days: Number(field("history_days")) },
        }),
      ),
    onSuccess: onDone,
  });
  return (
    <Form action={save} submitLabel="Save">
      <TextInput
        name="hours"
        type="number"
        min={1}
        label="Hours that bundles stay"
        description="If you shorten it, older bundles are deleted for good within minutes."
        defaultValue={hours}
        required
        data-autofocus
      />
      <TextInput
        name="history_days"
        type="number"
        min={1}
        label="Days that history stays"
        description="Resolved findings with their evidence, and the timeline's finding and setting events."
        defaultValue={historyDays}
        required
      />
    </Form>
  );
}

function Retention() {
  const query = useQuery(retentionQuery);
  const isAdmin = useHasRole("admin");
  return (
    <Section
      title="Retention"
      description="A host's latest bundle stays, as does the evidence of findings, changes and load tests."
    >
      <Loaded query={query}>
        {({ hours, history_days }) => (
          <Group justify="space-between">
            <Text fz="sm">
              Other bundles are deleted <b>{plural(hours, "hour")}</b> after they arrive. Resolved
              findings and their history go after <b>{plural(history_days, "day")}</b>.
            </Text>
            {isAdmin && (
              <DialogButton label="Change retention" variant="default">
                {(close) => (
                  <RetentionForm hours={hours} historyDays={history_days} onDone={close} />
                )}
              </DialogButton>
            )}
          </Group>
        )}
      </Loaded>
    </Section>
  );
}

export default function Analysis() {
  const thresholds = useQuery(thresholdsQuery);
  return (
    <Stack gap="xl">
      <Section
        title="Threshold overrides"
        description="A tag's value beats the organisation's. Among a host's tags, the one set last wins."
        actions={<AnalyseAgain />}
        variant="flush"
      >
        {thresholds.data?.length === 0 && (
          <EmptyState icon={SlidersHorizontal} title="Every rule has its defaults">
            Override a threshold in the{" "}
            <Anchor component={Link} to="/rules" underline="always" inherit>
              rule catalogue
            </Anchor>
            .
          </EmptyState>
        )}
        <Loaded query={thresholds}>
          {(overrides) => (
            <Rows>
              {overrides.map((override) => (
                <Group key={override.id} component="li" justify="space-between" gap="2px 16px">
                  <Box component="code" fz="xs">
                    <Anchor
                      component={Link}
                      to={`/rules?rule=${override.rule}`}
                      underline="always"
                      inherit
                    >
                      {override.rule}
                    </Anchor>{" "}
                    {override.name}
                  </Box>
                  <Override override={override} />
                </Group>
              ))}
            </Rows>
          )}
        </Loaded>
      </Section>
      <Retention />
    </Stack>
  );
}
