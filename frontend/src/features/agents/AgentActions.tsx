import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { ConfirmButton } from "@/components/ConfirmButton";
import { notifyError } from "@/lib/notify";

import { type Agent, forHost } from "./api";
import { isOpen } from "./orders";

export function AgentActions({ hostId, agent }: { hostId: string; agent: Agent }) {
  const host = forHost(hostId);
  const rotate = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/hosts/{host_id}/agent/rotate", host)),
    onError: notifyError,
  });
  const restore = useMutation({
    mutationFn: () => unwrap(api.DELETE("/api/v1/hosts/{host_id}/retirement", host)),
    onError: notifyError,
  });
  const rotating = agent.orders.some((o) => o.kind === "rotate-credential" && isOpen(o));
  return (
    <>
      {!agent.cannot_order && (
        <Button
          variant="default"
          loading={rotate.isPending || rotating}
          onClick={() => rotate.mutate()}
        >
          Rotate credential
        </Button>
      )}
      {agent.credential_issued_at && (
        <ConfirmButton
          title={`Revoke the credential of ${agent.hostname}?`}
          message="Its agent is refused at once. To undo this, run the install command on the host with an enrolment token."
          confirmLabel="Revoke"
          onConfirm={() => unwrap(api.DELETE("/api/v1/hosts/{host_id}/agent/credential", host))}
        >
          Revoke credential
        </ConfirmButton>
      )}
      {agent.retired_at ? (
        <Button loading={restore.isPending} onClick={() => restore.mutate()}>
          Bring back
        </Button>
      ) : (
        <ConfirmButton
          title={`Retire ${agent.hostname}?`}
          message="It leaves the fleet’s lists and totals, and its agent stops capturing. Its history stays, and you can bring it back. If the machine is leaving your hands, revoke its credential too."
          confirmLabel="Retire"
          onConfirm={() => unwrap(api.PUT("/api/v1/hosts/{host_id}/retirement", host))}
        >
          Retire host
        </ConfirmButton>
      )}
    </>
  );
}
