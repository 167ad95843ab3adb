import { Button, Group, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";

import { notifyError } from "@/lib/notify";

import { actOn, type Rollout } from "./api";
import { ReasonButton } from "./ReasonButton";
import { RollBackButton } from "./RollBackButton";

export function RolloutActions({ rollout }: { rollout: Rollout }) {
  const waiting = rollout.attempts.some(({ state, request }) => state === "waiting" && !request);
  const canWait = rollout.hold || rollout.soak_seconds > 0;
  return (
    <Group gap="xs">
      {waiting && canWait && !rollout.automatic && <Confirm rollout={rollout} />}
      {rollout.active && rollout.state !== "rolling-back" && (
        <ReasonButton
          size="xs"
          title="Cancel this rollout?"
          message="No more hosts start. Hosts that are not confirmed yet are rolled back, and confirmed hosts keep the change."
          confirmLabel="Stop the rollout"
          onConfirm={(reason) => actOn(rollout.id, "cancel", reason)}
        >
          Cancel rollout
        </ReasonButton>
      )}
      <RollBackButton rollout={rollout} />
    </Group>
  );
}

/** With no dialog, because the hosts' countdown is running. */
function Confirm({ rollout }: { rollout: Rollout }) {
  const [note, setNote] = useInputState("");
  const confirm = useMutation({
    mutationFn: () => actOn(rollout.id, "confirm", note),
    onError: notifyError,
  });
  return (
    <Group gap="xs" wrap="nowrap">
      <TextInput
        size="xs"
        aria-label="What you checked"
        placeholder="What you checked (optional)"
        w="12rem"
        maxLength={10_000}
        value={note}
        onChange={setNote}
      />
      <Button size="xs" loading={confirm.isPending} onClick={() => confirm.mutate()}>
        {rollout.hold ? "Confirm" : "Confirm now"}
      </Button>
    </Group>
  );
}
