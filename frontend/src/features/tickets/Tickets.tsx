import { Anchor, Button, Text } from "@mantine/core";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Link } from "react-router";

import { api, unwrap } from "@/api/client";
import { deliveriesQuery } from "@/api/deliveries";
import { pagedQuery } from "@/api/paging";
import { useHasRole } from "@/api/session";
import { DeliveryTable } from "@/components/DeliveryTable";
import { Section } from "@/components/Section";
import { notifyError } from "@/lib/notify";

const trackersQuery = pagedQuery(["trackers"], (cursor) =>
  unwrap(api.GET("/api/v1/trackers", { params: { query: { cursor, limit: 200 } } })),
);

export default function Tickets({ changeId }: { changeId: string }) {
  const trackers = useInfiniteQuery(trackersQuery).data;
  const sent = useInfiniteQuery(
    deliveriesQuery({ change_id: changeId, purpose: ["ticket", "comment"] }),
  );
  const create = useMutation({
    mutationFn: (integration_id: string) =>
      unwrap(
        api.POST("/api/v1/changes/{change_id}/tickets", {
          params: { path: { change_id: changeId } },
          body: { integration_id },
        }),
      ),
    onError: notifyError,
  });
  const used = new Set(sent.data?.map((delivery) => delivery.integration.id));
  const buttons =
    useHasRole("engineer") &&
    sent.data &&
    trackers
      ?.filter((tracker) => !used.has(tracker.id))
      .map((tracker) => (
        <Button
          key={tracker.id}
          variant="default"
          maw={280}
          loading={create.isPending && create.variables === tracker.id}
          onClick={() => create.mutate(tracker.id)}
        >
          Create in {tracker.name}
        </Button>
      ));
  const empty = (
    <Text fz="sm" c="dimmed" p="md">
      {trackers?.length === 0 ? <NoTracker /> : "This change has no ticket yet."}
    </Text>
  );
  return (
    <Section
      title="Tickets"
      description="Later revisions, approval and the verdict are added as comments."
      actions={buttons}
      variant="flush"
    >
      <DeliveryTable label="Tickets and comments" query={sent} empty={empty} />
    </Section>
  );
}

function NoTracker() {
  const what = "Jira, GitHub, GitLab or ServiceNow";
  return useHasRole("admin") ? (
    <>
      <Anchor component={Link} to="/settings/integrations" inherit underline="always">
        Connect {what}
      </Anchor>{" "}
      to create the ticket there. You can also download it.
    </>
  ) : (
    `An admin can connect ${what}. Until then, download the ticket.`
  );
}
