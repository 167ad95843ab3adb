import { TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Navigate, useLocation } from "react-router";

import { api, unwrap } from "@/api/client";
import { Form } from "@/components/Form";

import { setupQuery, useStartSession } from "./api";
import { AuthCard } from "./AuthCard";
import { EmailField, NameField, PasswordField } from "./fields";
import { linkToken } from "./links";

export function SetupPage() {
  const token = linkToken(useLocation().hash);
  const status = useQuery(setupQuery);
  const setUp = useStartSession((field) =>
    unwrap(
      api.POST("/api/v1/setup", {
        body: {
          token,
          name: field("name"),
          email: field("email"),
          password: field("password"),
          organisation: field("organisation").trim() || null,
        },
      }),
    ),
  );
  if (status.data?.required === false) return <Navigate replace to="/" />;
  if (!token) {
    return (
      <AuthCard
        title="Open the setup link"
        description={
          <>
            This server has no admin yet, and no default password. Open the one-time link that{" "}
            <code>tunediff serve</code> printed when it started.
          </>
        }
      />
    );
  }
  return (
    <AuthCard
      title="Create the first admin"
      description="This link works once. You can invite your team afterwards."
    >
      <Form action={setUp} submitLabel="Create admin">
        <NameField />
        <EmailField />
        <PasswordField isNew />
        <TextInput name="organisation" label="Organisation" placeholder="Optional" />
      </Form>
    </AuthCard>
  );
}
