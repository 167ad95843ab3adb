import { Box, Checkbox, Group, Paper, Text, Title, UnstyledButton } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { ChevronDown, ChevronUp, CircleHelp } from "lucide-react";
import { useId } from "react";

import type { Schemas } from "@/api/client";
import { PriorityBadge } from "@/components/PriorityBadge";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";

import classes from "./Finding.module.css";
import { FindingBody } from "./FindingBody";

type Finding = Schemas["TrackedFinding"];

interface Props {
  finding: Finding;
  /** The finding that explains this one. */
  cause?: Finding;
  startsOpen?: boolean;
  selected?: boolean;
  /** Without it there is no checkbox. */
  onSelect?: (selected: boolean) => void;
}

function History({ finding }: { finding: Finding }) {
  if (finding.state === "resolved")
    return (
      <span>
        Resolved <Time value={finding.resolved_at} />
      </span>
    );
  if (finding.reopened_at)
    return (
      <span>
        Came back <Time value={finding.reopened_at} />
      </span>
    );
  return (
    <span>
      First seen <Time value={finding.first_seen_at} />
    </span>
  );
}

export function FindingCard({
  finding,
  cause,
  startsOpen = false,
  selected = false,
  onSelect,
}: Props) {
  const [open, { toggle }] = useDisclosure(startsOpen);
  const titleId = useId();
  const Chevron = open ? ChevronUp : ChevronDown;
  const resolved = finding.state === "resolved";
  return (
    <Paper component="article" aria-labelledby={titleId} withBorder className={classes.card}>
      <div className={classes.head}>
        {onSelect && (
          <Checkbox
            size="xs"
            radius="sm"
            className={classes.select}
            aria-label={`Select: ${finding.title}`}
            checked={selected}
            onChange={(event) => onSelect(event.target.checked)}
          />
        )}
        <Box flex={1} miw={0}>
          <Group gap="4px 10px" align="flex-start">
            {resolved ? (
              <Tag tone="good">Was {finding.priority}</Tag>
            ) : (
              <PriorityBadge priority={finding.priority} />
            )}
            <Title order={3} id={titleId} flex="1 1 16rem" lh="22px">
              <UnstyledButton className={classes.toggle} aria-expanded={open} onClick={toggle}>
                {finding.title}
              </UnstyledButton>
            </Title>
            {!finding.confirmed && <Tag icon={CircleHelp}>Unconfirmed</Tag>}
          </Group>
          {(open || !resolved) && (
            <Text fz="sm" mt={6}>
              {finding.priority_reason}
            </Text>
          )}
          {cause && (
            <Text fz="sm" mt={2}>
              <b>Caused by:</b> {cause.title}
            </Text>
          )}
          {finding.held_reason && (
            <Text fz="sm" mt={2} c="var(--td-warn)">
              Last seen <Time value={finding.last_seen_at} />. {finding.held_reason}
            </Text>
          )}
          <Group gap="0 16px" mt={4} fz="xs" c="dimmed">
            <code>{finding.rule}</code>
            <span>{finding.subject}</span>
            <History finding={finding} />
          </Group>
        </Box>
        <Chevron size={18} color="var(--td-muted)" />
      </div>
      {open && <FindingBody finding={finding} />}
    </Paper>
  );
}
