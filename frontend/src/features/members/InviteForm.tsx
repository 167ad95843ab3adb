import { Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import type { Role } from "@/api/session";
import { Command } from "@/components/Command";
import { type Fields, Form } from "@/components/Form";
import { RoleSelect } from "@/components/RoleSelect";
import { Time } from "@/components/Time";

export function InviteForm() {
  const invite = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(
        api.POST("/api/v1/invitations", {
          body: { email: field("email"), role: field("role") as Role },
        }),
      ),
  });
  if (invite.data) {
    const { email, url, expires_at } = invite.data;
    return (
      <Stack gap="sm">
        <Text fz="sm">
          Send this link to <b>{email}</b>. It is shown only now, works once, and expires{" "}
          <Time value={expires_at} />.
        </Text>
        <Command label="invitation link">{url}</Command>
      </Stack>
    );
  }
  return (
    <Form action={invite} submitLabel="Create invitation link">
      <TextInput
        name="email"
        label="Email"
        type="email"
        required
        withAsterisk={false}
        data-autofocus
      />
      <RoleSelect defaultValue="engineer" />
    </Form>
  );
}
