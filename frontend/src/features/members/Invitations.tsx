import { Table } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";

import { api, unwrap } from "@/api/client";
import { pagedQuery } from "@/api/paging";
import { ConfirmButton } from "@/components/ConfirmButton";
import { PagedTable } from "@/components/PagedTable";
import { Section } from "@/components/Section";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";
import { capitalise } from "@/lib/format";

const invitationsQuery = pagedQuery(["invitations"], (cursor) =>
  unwrap(api.GET("/api/v1/invitations", { params: { query: { cursor } } })),
);

const revoke = (invitation_id: string) =>
  unwrap(
    api.DELETE("/api/v1/invitations/{invitation_id}", { params: { path: { invitation_id } } }),
  );

export function Invitations() {
  const invitations = useInfiniteQuery(invitationsQuery);
  if (invitations.isPending || invitations.data?.length === 0) return null;
  return (
    <Section title="Pending invitations" variant="flush">
      <PagedTable
        label="Invitations"
        query={invitations}
        columns={["Email", "Role", "Expires", "Actions"]}
      >
        {({ id, email, role, expires_at }) => (
          <>
            <Table.Td>{email}</Table.Td>
            <Table.Td>
              <Tag>{capitalise(role)}</Tag>
            </Table.Td>
            <Table.Td c="dimmed">
              <Time value={expires_at} />
            </Table.Td>
            <Table.Td w={1}>
              <ConfirmButton
                size="compact-sm"
                title="Revoke this invitation?"
                message={`The link for ${email} will stop working.`}
                confirmLabel="Revoke invitation"
                onConfirm={() => revoke(id)}
              >
                Revoke
              </ConfirmButton>
            </Table.Td>
          </>
        )}
      </PagedTable>
    </Section>
  );
}
