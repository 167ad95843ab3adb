import { Button, Divider, Stack } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";

import { ErrorAlert } from "@/components/States";

import { setupQuery } from "./api";
import { leaveForProvider, type Purpose } from "./oidc";

/** Shows nothing unless the server has a provider. */
export function OidcButton({ purpose }: { purpose: Purpose }) {
  const provider = useQuery(setupQuery).data?.oidc_provider;
  const leave = useMutation({ mutationFn: () => leaveForProvider(purpose) });
  if (!provider) return null;
  return (
    <Stack mt="md">
      {!purpose.link && <Divider label="or" />}
      <ErrorAlert error={leave.error} />
      <Button variant="default" loading={leave.isPending} onClick={() => leave.mutate()}>
        {purpose.link ? `Link ${provider}` : `Continue with ${provider}`}
      </Button>
    </Stack>
  );
}
