import { Anchor, Box, Flex, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { rulesQuery } from "@/api/rules";
import { InputsTable } from "@/components/InputsTable";
import { Prose } from "@/components/Prose";
import { Rows } from "@/components/Rows";
import { Section } from "@/components/Section";
import { Tag } from "@/components/Tag";
import { capitalise } from "@/lib/format";

import { Analysed } from "./Analysed";
import { reportQuery } from "./api";
import { byReason, hindered, type Outcome, withOutcome } from "./checks";

const SECTIONS: [Outcome, string, string][] = [
  ["errored", "Failed to run", "These rules broke on this capture, which is a fault in TuneDiff."],
  [
    "unseen",
    "Could not see",
    "These say nothing about the host's health. Each says what it needs.",
  ],
  ["fired", "Fired", "A note means that the rule could not judge everything."],
  ["passed", "Passed", "These ran and found nothing."],
  ["inapplicable", "Does not apply here", "The host does not run what these check."],
];

function RuleLinks({ ids }: { ids: string[] }) {
  const rules = useQuery(rulesQuery).data;
  return (
    <Group gap="6px 16px" flex={2}>
      {ids.map((id) => (
        <Anchor
          key={id}
          component={Link}
          to={`/rules?rule=${encodeURIComponent(id)}`}
          title={rules?.get(id)?.title}
          ff="monospace"
          fz="xs"
        >
          {id}
        </Anchor>
      ))}
    </Group>
  );
}

function Checks({ checks }: { checks: Schemas["Check"][] }) {
  return SECTIONS.map(([outcome, title, description]) => {
    const these = withOutcome(checks, outcome);
    if (these.length === 0) return null;
    return (
      <Section
        key={outcome}
        title={`${title} (${these.length})`}
        description={description}
        variant="flush"
      >
        <Rows>
          {byReason(these).map(({ reason, rules }) => (
            <Flex
              key={reason}
              component="li"
              direction={{ base: "column", sm: "row" }}
              gap="4px 24px"
              align="baseline"
            >
              {reason && (
                <Box fz="sm" flex={3} style={{ overflowWrap: "anywhere" }}>
                  <Prose>{reason}</Prose>
                </Box>
              )}
              <RuleLinks ids={rules} />
            </Flex>
          ))}
        </Rows>
      </Section>
    );
  });
}

function Missed({ collectors }: { collectors: Schemas["CollectorStatus"][] }) {
  if (collectors.length === 0) return null;
  const denied = collectors.some(({ status }) => status === "denied" || status === "partial");
  return (
    <Section
      title="What the agent missed"
      description={
        denied &&
        "Where permission was lacking, run the agent as root or through its systemd unit, and capture again."
      }
      variant="flush"
    >
      <Rows>
        {collectors.map(({ name, status, reason }) => (
          <Group key={name} component="li" gap="4px 16px" align="baseline">
            <Tag tone="warn">{capitalise(status)}</Tag>
            <Box component="code" fz="xs" fw={550}>
              {name}
            </Box>
            <Text fz="sm" style={{ overflowWrap: "anywhere" }}>
              {reason}
            </Text>
          </Group>
        ))}
      </Rows>
    </Section>
  );
}

function Inputs({ bundleId }: { bundleId: string }) {
  const inputs = useQuery(reportQuery(bundleId)).data?.inputs ?? [];
  if (inputs.length === 0) return null;
  return (
    <Section title="What was imported" variant="flush">
      <InputsTable inputs={inputs} />
    </Section>
  );
}

export default function ChecksTab({ hostId }: { hostId: string }) {
  return (
    <Analysed hostId={hostId}>
      {({ bundle_id, checks, capture }) => (
        <>
          <Missed collectors={hindered(capture.collectors)} />
          <Inputs bundleId={bundle_id} />
          <Checks checks={checks} />
        </>
      )}
    </Analysed>
  );
}
