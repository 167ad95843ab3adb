import { NativeSelect } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";

import { bundleChoicesQuery } from "@/api/bundles";
import { plural } from "@/lib/format";
import { formatTime } from "@/lib/time";

const OLDER = "older";

interface Props {
  label: string;
  hostId: string;
  value: string;
  onChange: (bundleId: string) => void;
  analysedOnly?: boolean;
}

/** Chooses one of a host's bundles by its time. */
export function BundleSelect({ label, hostId, value, onChange, analysedOnly = false }: Props) {
  const bundles = useInfiniteQuery(bundleChoicesQuery(hostId));
  const choices = (bundles.data ?? []).map(({ id, started_at, finding_count: count, state }) => ({
    value: id,
    disabled: analysedOnly && count === null,
    label: `${formatTime(started_at)} · ${count === null ? state : plural(count, "finding")}`,
  }));
  if (!choices.some((choice) => choice.value === value))
    choices.push({ value, label: "This bundle", disabled: false });
  if (bundles.hasNextPage)
    choices.push({ value: OLDER, label: "List older bundles…", disabled: false });
  return (
    <NativeSelect
      aria-label={label}
      data={choices}
      value={value}
      onChange={({ target }) =>
        target.value === OLDER ? void bundles.fetchNextPage() : onChange(target.value)
      }
    />
  );
}
