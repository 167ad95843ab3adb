import { Button, Paper } from "@mantine/core";
import { MapPinOff } from "lucide-react";
import { Link } from "react-router";

import { PageHeader } from "./PageHeader";
import { EmptyState } from "./States";

export function NotFoundPage({ what = "Page" }: { what?: string }) {
  return (
    <>
      <PageHeader title={`${what} not found`} />
      <Paper withBorder>
        <EmptyState
          icon={MapPinOff}
          title="There is nothing at this address"
          action={
            <Button component={Link} to="/" variant="default">
              Go to the fleet
            </Button>
          }
        >
          The link may be incomplete, or what it pointed to was removed.
        </EmptyState>
      </Paper>
    </>
  );
}
