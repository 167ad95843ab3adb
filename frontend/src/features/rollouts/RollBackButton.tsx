import { Stack, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";

import { ConfirmButton } from "@/components/ConfirmButton";
import { plural } from "@/lib/format";

import { type Attempt, rollBack, type Rollout } from "./api";
import { describeDisruptions, restartsIn } from "./words";

/** For one host, or for all that may have the change. */
export function RollBackButton({ rollout, only }: { rollout: Rollout; only?: Attempt }) {
  const [reason, setReason] = useInputState("");
  const hosts = (only ? [only] : rollout.attempts).filter((attempt) => attempt.can_roll_back);
  const [first] = hosts;
  if (!first) return null;
  const pace = hosts.length > rollout.batch_size ? `, ${String(rollout.batch_size)} at a time` : "";
  return (
    <ConfirmButton
      size={only ? "compact-xs" : "xs"}
      aria-label={only && `Roll back ${only.name}`}
      title={`Roll back ${hosts.length === 1 ? first.name : plural(hosts.length, "host")}?`}
      message={
        <Stack gap="xs" style={{ overflowWrap: "anywhere" }}>
          <Text inherit>
            This starts now{pace}. The agent restores the old files and values, and{" "}
            {describeDisruptions(hosts.flatMap((host) => host.disruptions))}. It stops if someone
            has edited a file since.
          </Text>
          {restartsIn(hosts) && <Text inherit>A restart drops connections.</Text>}
          {rollout.active && <Text inherit>The rollout stops too.</Text>}
          <TextInput label="Reason" maxLength={10_000} value={reason} onChange={setReason} />
        </Stack>
      }
      confirmLabel="Roll back"
      onConfirm={() => rollBack(rollout.id, reason, only && [only.host_id])}
    >
      {only || rollout.attempts.length === 1 ? "Roll back" : "Roll back all"}
    </ConfirmButton>
  );
}
