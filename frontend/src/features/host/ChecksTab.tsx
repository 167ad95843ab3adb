import { Box, Flex, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Bug, CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";

import type { Schemas } from "@/api/client";
import { Rows } from "@/components/Rows";
import { Section } from "@/components/Section";
import { Tag } from "@/components/Tag";
import { capitalise, plural } from "@/lib/format";

import { Analysed } from "./Analysed";
import { rulesQuery } from "./api";
import { sortChecks, summariseChecks } from "./checks";

const LOOKS = {
  fired: { tone: "bad", icon: CircleAlert },
  errored: { tone: "warn", icon: Bug },
  skipped: { tone: "neutral", icon: CircleDashed },
  passed: { tone: "good", icon: CircleCheck },
} as const;

function Outcome({ tag, name, children }: { tag: ReactNode; name: string; children: ReactNode }) {
  return (
    <Flex component="li" direction={{ base: "column", sm: "row" }} gap="4px 16px" align="baseline">
      <Box w={90} flex="none">
        {tag}
      </Box>
      <Box component="code" w={{ sm: 230 }} flex="none" fz="xs" fw={550}>
        {name}
      </Box>
      <Box fz="sm">{children}</Box>
    </Flex>
  );
}

function Checks({ checks }: { checks: Schemas["Check"][] }) {
  const rules = useQuery(rulesQuery).data;
  return (
    <Section
      title="Checks"
      description={`${summariseChecks(checks)}. A skipped check says nothing about the host's health.`}
      variant="flush"
    >
      <Rows>
        {sortChecks(checks).map(({ rule, status, reason }) => (
          <Outcome key={rule} name={rule} tag={<Tag {...LOOKS[status]}>{capitalise(status)}</Tag>}>
            {reason && <Text inherit>{reason}</Text>}
            {rules?.has(rule) && (
              <Text inherit c="dimmed">
                Fires when: {rules.get(rule)?.title}
              </Text>
            )}
          </Outcome>
        ))}
      </Rows>
    </Section>
  );
}

function Collectors({ collectors }: { collectors: Schemas["CollectorStatus"][] }) {
  const missed = collectors.filter(({ status }) => status !== "ok");
  const complete = collectors.length - missed.length;
  return (
    <Section
      title="Collectors"
      description={`${complete} of ${plural(collectors.length, "collector")} read all that they look for.`}
      variant={missed.length > 0 ? "flush" : "plain"}
    >
      <Rows>
        {missed.map(({ name, status, reason }) => (
          <Outcome
            key={name}
            name={name}
            tag={<Tag tone={status === "absent" ? "neutral" : "warn"}>{capitalise(status)}</Tag>}
          >
            {reason}
          </Outcome>
        ))}
      </Rows>
    </Section>
  );
}

export default function ChecksTab({ hostId }: { hostId: string }) {
  return (
    <Analysed hostId={hostId}>
      {({ checks, capture }) => (
        <>
          <Checks checks={checks} />
          <Collectors collectors={capture.collectors} />
        </>
      )}
    </Analysed>
  );
}
