import { Button, Group, Menu, Progress, Stack, Text, Tooltip } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Activity, ChevronDown, CircleAlert, CircleCheck, Copy } from "lucide-react";
import { Link } from "react-router";

import { api, unwrap } from "@/api/client";
import { useHasRole } from "@/api/session";
import { Tag } from "@/components/Tag";
import { formatDuration } from "@/lib/format";
import { notifyError } from "@/lib/notify";

import { agentQuery, forHost } from "./api";
import { describeStage, isOpen, type Order } from "./orders";

const USUAL_SECONDS = 30;
const OTHER_SECONDS = [10, 60, 300];

function OrderProgress({ order }: { order: Order }) {
  const { label, percent } = describeStage(order);
  return (
    <Stack gap={4} w={170}>
      <Text fz="xs" c="dimmed" style={{ fontVariantNumeric: "tabular-nums" }}>
        {label}
      </Text>
      <Progress value={percent} size="sm" aria-label="Collecting" transitionDuration={1000} />
    </Stack>
  );
}

export default function CollectNow({ host }: { host: { id: string } }) {
  const mayCollect = useHasRole("engineer");
  const { data: agent } = useQuery(agentQuery(host.id));
  const collect = useMutation({
    mutationFn: (seconds: number) =>
      unwrap(
        api.POST("/api/v1/hosts/{host_id}/agent/collect", {
          ...forHost(host.id),
          body: { seconds },
        }),
      ),
    onError: notifyError,
  });
  if (!agent || agent.connection === "none") return null;

  const latest = agent.orders.find((order) => order.kind === "collect");
  if (latest && isOpen(latest)) return <OrderProgress order={latest} />;
  const mine = latest?.id === collect.data?.id ? latest : undefined;
  const blocked = agent.cannot_order !== null;
  const tab = `/hosts/${host.id}/agent`;
  return (
    <Group gap="xs">
      {agent.clone && (
        <Link to={tab}>
          <Tag tone="warn" icon={Copy}>
            Clone detected
          </Tag>
        </Link>
      )}
      <span role="status">
        {mine?.stage === "done" && (
          <Tag tone="good" icon={CircleCheck}>
            Collected
          </Tag>
        )}
        {mine?.stage === "failed" && (
          <Link to={tab}>
            <Tag tone="bad" icon={CircleAlert} title={mine.error ?? undefined}>
              Collecting failed
            </Tag>
          </Link>
        )}
      </span>
      {mayCollect && (
        <Tooltip label={agent.cannot_order ?? `Captures ${formatDuration(USUAL_SECONDS)}`}>
          <Button.Group>
            <Button
              variant="default"
              size="compact-sm"
              leftSection={<Activity size={14} />}
              disabled={blocked}
              loading={collect.isPending}
              onClick={() => collect.mutate(USUAL_SECONDS)}
            >
              Collect now
            </Button>
            <Menu position="bottom-end">
              <Menu.Target>
                <Button
                  variant="default"
                  size="compact-sm"
                  disabled={blocked}
                  aria-label="Choose how long to collect"
                >
                  <ChevronDown size={14} />
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                {OTHER_SECONDS.map((seconds) => (
                  <Menu.Item key={seconds} onClick={() => collect.mutate(seconds)}>
                    For {formatDuration(seconds)}
                  </Menu.Item>
                ))}
              </Menu.Dropdown>
            </Menu>
          </Button.Group>
        </Tooltip>
      )}
    </Group>
  );
}
