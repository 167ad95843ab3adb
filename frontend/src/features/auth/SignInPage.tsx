import { useQuery } from "@tanstack/react-query";
import { Navigate, useSearchParams } from "react-router";

import { api, unwrap } from "@/api/client";
import { Form } from "@/components/Form";

import { setupQuery, useStartSession } from "./api";
import { AuthCard } from "./AuthCard";
import { EmailField, PasswordField } from "./fields";
import { returnAddress } from "./links";
import { OidcButton } from "./OidcButton";

export function SignInPage() {
  const [params] = useSearchParams();
  const setup = useQuery(setupQuery);
  const signIn = useStartSession(
    (field) =>
      unwrap(
        api.POST("/api/v1/session", {
          body: { email: field("email"), password: field("password") },
        }),
      ),
    returnAddress(params.get("next"), location.origin),
  );
  if (setup.data?.required) return <Navigate replace to="/setup" />;
  return (
    <AuthCard title="Sign in" description="No account, or no password? Ask an admin for a link.">
      <Form action={signIn} submitLabel="Sign in">
        <EmailField autoFocus />
        <PasswordField />
      </Form>
      <OidcButton purpose={{ next: params.get("next") }} />
    </AuthCard>
  );
}
