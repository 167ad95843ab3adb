import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation } from "react-router";

import { api, unwrap } from "@/api/client";
import { Form } from "@/components/Form";

import { invitationQuery, useStartSession } from "./api";
import { AuthCard } from "./AuthCard";
import { EmailField, NameField, PasswordField } from "./fields";
import { linkToken } from "./links";
import { OidcButton } from "./OidcButton";

export function InvitePage() {
  const token = linkToken(useLocation().hash);
  const { data: invitation, error } = useQuery(invitationQuery(token));
  const accept = useStartSession((field) =>
    unwrap(
      api.POST("/api/v1/invitations/accept", {
        body: { token, name: field("name") || null, password: field("password") },
      }),
    ),
  );
  if (error) {
    return (
      <AuthCard title="This invitation cannot be opened" description={error.message}>
        <Button component={Link} to="/sign-in" variant="default" fullWidth>
          Go to sign-in
        </Button>
      </AuthCard>
    );
  }
  if (!invitation) return null;
  return (
    <AuthCard
      title={`Join ${invitation.organisation}`}
      description={`You are invited with the ${invitation.role} role.${invitation.has_account ? " Sign in to your account to accept." : ""}`}
    >
      <Form action={accept} submitLabel="Accept invitation">
        <EmailField value={invitation.email} readOnly />
        {!invitation.has_account && <NameField />}
        <PasswordField isNew={!invitation.has_account} />
      </Form>
      <OidcButton purpose={{ invitation: token }} />
    </AuthCard>
  );
}
