import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "react-router";

import { sessionQuery } from "@/api/session";

import { AuthCard } from "./AuthCard";
import { returnFromProvider } from "./oidc";

export function OidcPage() {
  const [answer] = useSearchParams();
  // A query, because a code works once and a query is not run twice.
  const { error } = useQuery({
    queryKey: ["oidc"],
    queryFn: async ({ client }) => {
      location.replace(await returnFromProvider(answer, () => client.fetchQuery(sessionQuery)));
      return null;
    },
    staleTime: "static",
    retry: false,
    retryOnMount: false,
    refetchInterval: false,
  });
  if (!error) return <AuthCard title="Signing in" description="This takes a moment." />;
  return (
    <AuthCard title="Single sign-on failed" description={error.message}>
      <Button component={Link} to="/" variant="default" fullWidth>
        Back to TuneDiff
      </Button>
    </AuthCard>
  );
}
