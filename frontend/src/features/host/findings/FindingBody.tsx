import { Anchor, Box, Stack, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Schemas } from "@/api/client";
import { rulesQuery } from "@/api/rules";
import { Command } from "@/components/Command";
import { Prose } from "@/components/Prose";

import { EvidenceList } from "./EvidenceList";
import classes from "./Finding.module.css";
import { FixDetails } from "./FixDetails";
import { History } from "./History";

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <Title order={4} fz={11} c="dimmed" tt="uppercase" lts="0.05em" mb={8}>
        {title}
      </Title>
      {children}
    </div>
  );
}

export function FindingBody({ finding }: { finding: Schemas["TrackedFinding"] }) {
  const rule = useQuery(rulesQuery).data?.get(finding.rule);
  return (
    <div className={classes.body}>
      <Box p="md">
        <Part title="Evidence">
          <EvidenceList evidence={finding.evidence} syncId={finding.latest_bundle_id} />
        </Part>
      </Box>
      <Stack p="md" gap="lg" className={classes.fix}>
        <Part title="Fix">
          <FixDetails fix={finding.fix} />
        </Part>
        <Part title="Check it yourself">
          <Command label="check command">{finding.check_command}</Command>
        </Part>
        {rule && (
          <Part title="Background">
            <Box fz="sm" c="dimmed">
              <Prose>{rule.explanation}</Prose>
              <Anchor
                component={Link}
                to={`/rules?rule=${rule.id}`}
                display="inline-block"
                mt={6}
                inherit
              >
                The rule and its thresholds
              </Anchor>
            </Box>
          </Part>
        )}
        <Part title="History">
          <History findingId={finding.id} />
        </Part>
      </Stack>
    </div>
  );
}
