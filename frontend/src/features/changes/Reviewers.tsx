import { MultiSelect, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";

import { Section } from "@/components/Section";
import { ErrorAlert } from "@/components/States";

import { type Change, editChange, may, possibleReviewersQuery } from "./api";

export function Reviewers({ change }: { change: Change }) {
  const editable = may(change, "close");
  const possible = useQuery({ ...possibleReviewersQuery(change.id), enabled: editable });
  const ask = useMutation({
    mutationFn: (ids: string[]) =>
      editChange(change.id, { version: change.version, reviewer_ids: ids }),
  });
  if (!editable && !change.reviewers.length) return null;
  const people = [...change.reviewers, ...(possible.data?.items ?? [])];
  const names = new Map(people.map((person) => [person.user_id, person.name]));
  return (
    <Section title="Requested reviewers" variant="plain">
      {editable ? (
        <MultiSelect
          aria-label="Ask for a review from"
          placeholder={change.reviewers.length ? undefined : "Any approver"}
          nothingFoundMessage="Nobody else has the approver role"
          data={[...names].map(([value, label]) => ({ value, label }))}
          value={change.reviewers.map((reviewer) => reviewer.user_id)}
          onChange={(ids) => ask.mutate(ids)}
          readOnly={ask.isPending}
          searchable
        />
      ) : (
        <Text size="sm">{change.reviewers.map((reviewer) => reviewer.name).join(", ")}</Text>
      )}
      <ErrorAlert error={ask.error} />
    </Section>
  );
}
