import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Link, useLocation } from "react-router";

import { api, unwrap } from "@/api/client";
import { type Fields, Form } from "@/components/Form";

import { AuthCard } from "./AuthCard";
import { PasswordField } from "./fields";
import { linkToken } from "./links";

export function ResetPage() {
  const token = linkToken(useLocation().hash);
  const reset = useMutation({
    mutationFn: (field: Fields) =>
      unwrap(api.POST("/api/v1/password-reset", { body: { token, password: field("password") } })),
  });
  if (reset.isSuccess) {
    return (
      <AuthCard title="Your password is changed" description="Sign in with the new one.">
        <Button component={Link} to="/sign-in" fullWidth>
          Go to sign-in
        </Button>
      </AuthCard>
    );
  }
  return (
    <AuthCard
      title="Choose a new password"
      description="This ends your sessions and your API tokens. The link works once."
    >
      <Form action={reset} submitLabel="Set password">
        <PasswordField isNew label="New password" />
      </Form>
    </AuthCard>
  );
}
