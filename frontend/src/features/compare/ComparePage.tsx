import { Outlet } from "react-router";

import { PageHeader } from "@/components/PageHeader";
import { TabLinks } from "@/components/TabLinks";

const TABS = [
  { label: "Two captures", to: "/compare" },
  { label: "Odd hosts out", to: "/compare/tag" },
];

export function ComparePage() {
  return (
    <>
      <PageHeader title="Compare" description="What differs, in settings and in measurements." />
      <TabLinks label="Compare" tabs={TABS} />
      <Outlet />
    </>
  );
}
