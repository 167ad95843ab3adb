import { NativeSelect, Popover, Stack, Text, UnstyledButton } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import { Form } from "@/components/Form";
import { Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import { capitalise } from "@/lib/format";

import { type LoadTest, saveTargets, type Targets, targetsQuery } from "./api";
import { NumberFields } from "./NumberFields";

const LABELS: Record<keyof Targets, string> = {
  min_ok_rps: "Successful requests/s, at least",
  max_error_percent: "Errors, at most (%)",
  max_mean_ms: "Mean latency, at most (ms)",
  max_p50_ms: "p50 latency, at most (ms)",
  max_p95_ms: "p95 latency, at most (ms)",
  max_p99_ms: "p99 latency, at most (ms)",
  max_cpu_percent: "CPU, at most (%)",
  max_db_connections_percent: "Database connections, at most (%)",
};

const TONES = { met: "good", missed: "bad", unknown: "neutral" } as const;

export function TargetChecks({ test: { name, targets } }: { test: LoadTest }) {
  const met = targets.filter(({ status }) => status === "met").length;
  const missed = targets.some(({ status }) => status === "missed");
  const summary = `${met} of ${targets.length} met`;
  return (
    <Popover shadow="md" position="bottom-end">
      <Popover.Target>
        <UnstyledButton aria-label={`${summary}: targets of ${name}`}>
          <Tag tone={TONES[missed ? "missed" : met === targets.length ? "met" : "unknown"]}>
            {summary}
          </Tag>
        </UnstyledButton>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap={6}>
          {targets.map(({ name, status, requirement, measured }) => (
            <Text key={name} size="sm">
              <Tag tone={TONES[status]}>{capitalise(status)}</Tag> {requirement}: {measured}
            </Text>
          ))}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}

interface Props {
  hostId: string;
  onDone: () => void;
}

export function TargetsForm(props: Props) {
  const query = useQuery(targetsQuery(props.hostId));
  return <Loaded query={query}>{(stored) => <Editor {...props} stored={stored} />}</Loaded>;
}

function Editor({ hostId, onDone, stored }: Props & { stored: Schemas["HostTargets"] }) {
  const [tag, setTag] = useState("");
  const [edits, setEdits] = useState(new Map<string, Partial<Targets>>());
  const values =
    edits.get(tag) ?? stored.tags.find((each) => each.tag === tag)?.targets ?? stored.own;
  const save = useMutation({
    mutationFn: async () => {
      for (const [owner, targets] of edits) await saveTargets(hostId, owner, targets);
    },
    onSuccess: onDone,
  });
  return (
    <Form action={{ ...save, mutate: () => save.mutate() }} submitLabel="Save targets">
      <NativeSelect
        label="Targets of"
        description="A run must meet the host's own targets and those of each of its tags."
        data={[
          { value: "", label: "This host" },
          ...stored.tags.map(({ tag }) => ({ value: tag, label: `Every host tagged ${tag}` })),
        ]}
        value={tag}
        onChange={(event) => setTag(event.currentTarget.value)}
      />
      <NumberFields
        key={tag}
        labels={LABELS}
        values={values}
        onChange={(changed) => setEdits(new Map(edits).set(tag, changed))}
      />
    </Form>
  );
}
