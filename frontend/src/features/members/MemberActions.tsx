import { Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "@/api/client";
import type { Role } from "@/api/session";
import { Command } from "@/components/Command";
import { ConfirmButton } from "@/components/ConfirmButton";
import { DialogButton } from "@/components/DialogButton";
import { type Fields, Form } from "@/components/Form";
import { RoleSelect } from "@/components/RoleSelect";
import { Time } from "@/components/Time";

interface Props {
  member: Schemas["Member"];
}

const SMALL = { variant: "default", size: "compact-sm" };

const pathOf = ({ id }: Props["member"]) => ({ params: { path: { member_id: id } } });

function RoleForm({ member, onSaved }: Props & { onSaved: () => void }) {
  const change = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(
        api.PUT("/api/v1/members/{member_id}/role", {
          ...pathOf(member),
          body: { role: field("role") as Role },
        }),
      ),
    onSuccess: onSaved,
  });
  return (
    <Form action={change} submitLabel="Save role">
      <Text fz="sm">
        The new role holds at once for <b>{member.user.name}</b>, and caps their API tokens. A role
        that cannot approve withdraws their approvals of open changes.
      </Text>
      <RoleSelect defaultValue={member.role} />
    </Form>
  );
}

function ResetForm({ member }: Props) {
  const create = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/members/{member_id}/reset-link", pathOf(member))),
  });
  if (create.data) {
    return (
      <Stack gap="sm">
        <Text fz="sm">
          Send this link to <b>{member.user.email}</b>. It is shown only now, works once, and
          expires <Time value={create.data.expires_at} />.
        </Text>
        <Command label="reset link">{create.data.url}</Command>
      </Stack>
    );
  }
  return (
    <Form action={{ ...create, mutate: () => create.mutate() }} submitLabel="Create reset link">
      <Text fz="sm">
        <b>{member.user.name}</b> chooses a new password through a link. Until then the old one
        works.
      </Text>
    </Form>
  );
}

export function MemberActions({ member }: Props) {
  return (
    <Group gap={6} wrap="nowrap">
      <DialogButton label="Change role" {...SMALL}>
        {(close) => <RoleForm member={member} onSaved={close} />}
      </DialogButton>
      <DialogButton label="Reset password" {...SMALL}>
        <ResetForm member={member} />
      </DialogButton>
      <ConfirmButton
        {...SMALL}
        title={`Remove ${member.user.name}?`}
        message="Their sessions end at once, with every API token, enrolment token and invitation that they made here. Their approvals of open changes are withdrawn, which can stop a rollout. Enrolled hosts, their changes and the audit log stay."
        confirmLabel="Remove member"
        onConfirm={() => unwrap(api.DELETE("/api/v1/members/{member_id}", pathOf(member)))}
      >
        Remove
      </ConfirmButton>
    </Group>
  );
}
