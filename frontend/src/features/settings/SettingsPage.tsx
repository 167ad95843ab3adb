import { Stack } from "@mantine/core";
import { Lock } from "lucide-react";
import { Suspense } from "react";
import { Navigate, useParams } from "react-router";

import { useHasRole, useSession } from "@/api/session";
import { NotFoundPage } from "@/components/NotFoundPage";
import { PageHeader } from "@/components/PageHeader";
import { EmptyState, LoadingState } from "@/components/States";
import { TabLinks } from "@/components/TabLinks";
import { useSlots } from "@/lib/features";

export function SettingsPage() {
  const { section: path } = useParams();
  const { organisation } = useSession();
  const isAdmin = useHasRole("admin");
  const { settings } = useSlots();
  const allowed = settings.filter(({ adminOnly }) => isAdmin || !adminOnly);
  const tabs = allowed.map((section) => ({
    label: section.label,
    to: `/settings/${section.path}`,
  }));
  const current = settings.find((section) => section.path === path);

  if (!path && tabs[0]) return <Navigate replace to={tabs[0].to} />;
  if (!current) return <NotFoundPage />;
  return (
    <>
      <PageHeader title="Settings" description={organisation.name} />
      <TabLinks label="Settings" tabs={tabs} />
      <Suspense key={path} fallback={<LoadingState />}>
        {allowed.includes(current) ? (
          <Stack gap="xl">
            <current.Component />
          </Stack>
        ) : (
          <EmptyState icon={Lock} title="Only admins can open this">
            Ask an admin of your organisation.
          </EmptyState>
        )}
      </Suspense>
    </>
  );
}
