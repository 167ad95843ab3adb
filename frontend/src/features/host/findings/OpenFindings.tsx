import { Paper, Stack } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { type ReactNode, Suspense, useState } from "react";

import type { Schemas } from "@/api/client";
import { useHasRole } from "@/api/session";
import { LoadMore } from "@/components/LoadMore";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { useSlots } from "@/lib/features";

import { findingsQuery } from "../api";
import { FindingCard } from "./FindingCard";

type Finding = Schemas["TrackedFinding"];

/** Ticked to begin with. The user must choose a guess, a trade-off or what may be fixed already. */
const isRecommended = ({ confirmed, held_reason, fix }: Finding) =>
  confirmed && !held_reason && !fix.opt_in && fix.intents.length > 0;

interface Props {
  hostId: string;
  /** How much was checked, without which "no findings" would claim too much. */
  coverage: ReactNode;
}

export function OpenFindings({ hostId, coverage }: Props) {
  const query = useInfiniteQuery(findingsQuery(hostId, "open"));
  const { findingActions } = useSlots();
  const canAct = useHasRole("engineer");
  const [ticked, setTicked] = useState<Record<string, boolean>>({});
  const findings = query.data ?? [];
  const isTicked = (finding: Finding) => ticked[finding.id] ?? isRecommended(finding);
  // Taken from the list, so a finding that resolves while it is ticked drops out.
  const findingIds = findings.filter(isTicked).map(({ id }) => id);
  const causeOf = ({ caused_by }: Finding) =>
    findings.find(({ rule, subject }) => `${rule}:${subject}` === caused_by);

  const actions = canAct && findings.length > 0 && (
    <Suspense>
      {findingActions.map(({ id, Component }) => (
        <Component key={id} hostId={hostId} findingIds={findingIds} />
      ))}
    </Suspense>
  );
  const cards = findings.map((finding, rank) => (
    <FindingCard
      key={finding.id}
      finding={finding}
      cause={causeOf(finding)}
      startsOpen={rank === 0}
      selected={isTicked(finding)}
      onSelect={canAct ? (on) => setTicked({ ...ticked, [finding.id]: on }) : undefined}
    />
  ));
  const none = (
    <Paper withBorder>
      <EmptyState icon={CircleCheck} title="No open findings">
        The checks that ran found nothing to tune. Some limits show only under load, so capture at a
        busy time too.
      </EmptyState>
    </Paper>
  );
  return (
    <Section title="Open findings" description={coverage} actions={actions} variant="plain">
      <Loaded query={query}>
        {() => (cards.length > 0 ? <Stack gap="sm">{cards}</Stack> : none)}
      </Loaded>
      <LoadMore query={query} />
    </Section>
  );
}
