import { Button, Radio, Table, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { ScrollTable } from "@/components/ScrollTable";
import { Section } from "@/components/Section";
import { Tag, type Tone } from "@/components/Tag";
import { notifyError } from "@/lib/notify";

import { act, type Change, type ChangeHost, may } from "./api";
import { MarkRolledBack } from "./MarkRolledBack";

interface Props {
  change: Change;
  shown: ChangeHost;
  onShow: (hostId: string) => void;
}

export function Hosts({ change, shown, onShow }: Props) {
  const several = change.hosts.length > 1;
  if (!several && shown.state === "pending") return null;
  return (
    <Section
      title={several ? "Hosts" : "On the host"}
      description={
        several && "A review covers all of them. Choose one to see its evidence and steps."
      }
      variant="flush"
    >
      <ScrollTable label="Hosts" minWidth={520}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Host</Table.Th>
            <Table.Th>State</Table.Th>
            <Table.Th colSpan={2}>Live values</Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {change.hosts.map((host) => {
            const [label, tone] = stateOf(host);
            return (
              <Table.Tr key={host.id}>
                <Table.Td style={{ overflowWrap: "anywhere" }}>
                  {several ? (
                    <Radio
                      size="xs"
                      name="host"
                      label={host.name}
                      checked={host.id === shown.id}
                      onChange={() => onShow(host.id)}
                    />
                  ) : (
                    host.name
                  )}
                </Table.Td>
                <Table.Td>
                  <Tag tone={tone}>{label}</Tag>
                </Table.Td>
                <Table.Td>
                  <LiveValues host={host} />
                </Table.Td>
                <Table.Td ta="right">{several && <Mark change={change} host={host} />}</Table.Td>
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </ScrollTable>
    </Section>
  );
}

function stateOf(host: ChangeHost): [string, Tone] {
  if (!host.plan.changes.length) return ["No diff", "neutral"];
  if (host.state === "rolled-back") return ["Rolled back", "warn"];
  if (host.state === "applied")
    return host.confirmed_at ? ["In effect", "good"] : ["Applied", "info"];
  return host.stale_paths.length ? ["Stale", "warn"] : ["Not applied", "neutral"];
}

function LiveValues({ host }: { host: ChangeHost }) {
  if (host.state !== "applied") return null;
  if (!host.standing)
    return (
      <Text size="sm" c="dimmed">
        Waiting for the next capture.
      </Text>
    );
  const untouched = host.standing.files.filter((file) => file.state === "before");
  return (
    <>
      {host.standing.values.map(({ setting, live, expected, matches }) => (
        <Text key={setting} size="sm" c={matches === false ? "var(--td-warn)" : undefined}>
          {setting}: {live ?? "no capture shows it, so its file counts"}
          {matches === false && `, not ${expected}`}
        </Text>
      ))}
      {untouched.map(({ path }) => (
        <Text key={path} size="sm" c="var(--td-warn)">
          {path} does not have the edit.
        </Text>
      ))}
    </>
  );
}

function Mark({ change, host }: { change: Change; host: ChangeHost }) {
  const action = host.state === "pending" ? "mark-applied" : "mark-rolled-back";
  const body = { content_hash: change.content_hash, comment: "", host_ids: [host.id] };
  const send = () => act(change.id, action, body);
  const mark = useMutation({ mutationFn: send, onError: notifyError });
  if (host.state === "rolled-back" || !host.plan.changes.length || !may(change, action))
    return null;
  if (action === "mark-rolled-back")
    return (
      <MarkRolledBack size="compact-xs" onConfirm={send}>
        Rolled back here
      </MarkRolledBack>
    );
  return (
    <Button
      variant="default"
      size="compact-xs"
      loading={mark.isPending}
      onClick={() => mark.mutate()}
    >
      Applied here
    </Button>
  );
}
