import { PageHeader } from "@/components/PageHeader";

import { ChangeList } from "./ChangeList";

export function ChangesPage() {
  return (
    <>
      <PageHeader
        title="Changes"
        description="Fixes as diffs of your own config files, on their way through review."
      />
      <ChangeList />
    </>
  );
}
