import { Button, Modal, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { api, type Schemas, unwrap } from "@/api/client";
import { ErrorAlert, Loaded } from "@/components/States";
import { formatNumber, plural } from "@/lib/format";

import { fixesQuery } from "./api";

const NAMES_SHOWN = 12;

interface Props {
  group: Schemas["FindingGroup"];
  tag: string;
}

function Confirm({ selection }: { selection: Schemas["FixSelection"] }) {
  const { finding_ids, hostnames, left_for_later: later, in_changes: others } = selection;
  const navigate = useNavigate();
  const create = useMutation({
    mutationFn: () =>
      unwrap(api.POST("/api/v1/changes", { body: { finding_ids, title: "", description: "" } })),
    onSuccess: (change) => navigate(`/changes/${change.id}`),
  });
  const unnamed = hostnames.length - NAMES_SHOWN;
  return (
    <Stack gap="sm" fz="sm">
      {hostnames.length > 0 ? (
        <>
          <Text inherit>
            Each host gets diffs of its own files, in one draft for you to read. Nothing on the
            hosts changes.
          </Text>
          <Text inherit c="dimmed" style={{ overflowWrap: "anywhere" }}>
            {hostnames.slice(0, NAMES_SHOWN).join(", ")}
            {unnamed > 0 && ` and ${formatNumber(unnamed)} more`}
          </Text>
        </>
      ) : (
        <Text inherit>No host is left to fix.</Text>
      )}
      {others.length > 0 && (
        <Text inherit>
          Hosts that are already in {others.length > 1 ? "changes" : "change"} #{others.join(", #")}{" "}
          are left out.
        </Text>
      )}
      {later > 0 && (
        <Text inherit>
          These are the most urgent. Come back here for the other {plural(later, "host")}.
        </Text>
      )}
      <ErrorAlert error={create.error} />
      {hostnames.length > 0 && (
        <Button loading={create.isPending} onClick={() => create.mutate()}>
          Create draft for {plural(hostnames.length, "host")}
        </Button>
      )}
      {create.isPending && (
        <Text role="status" inherit c="dimmed">
          Writing each host’s diffs. Many hosts can take a minute.
        </Text>
      )}
    </Stack>
  );
}

function Selection({ group, tag }: Props) {
  const fixes = useQuery(fixesQuery(group.rule, tag));
  return <Loaded query={fixes}>{(selection) => <Confirm selection={selection} />}</Loaded>;
}

export function FixAll({ group, tag }: Props) {
  const [opened, { open, close }] = useDisclosure();
  const label = group.hosts > 1 ? "Fix all" : "Fix";
  return (
    <>
      <Button
        variant="default"
        size="xs"
        px={0}
        aria-label={`${label}: ${group.title}`}
        onClick={open}
      >
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={group.title} size={540}>
        <Selection group={group} tag={tag} />
      </Modal>
    </>
  );
}
