import { Group, NativeSelect, Radio } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { hostChangesQuery, type Phase } from "./api";

interface Side {
  phase: Phase;
  /** Empty for none. */
  changeId: string;
}

interface Props {
  hostId: string;
  /** Whether the page has decided on the change. Otherwise the host's changes are offered. */
  hasChange: boolean;
  side: Side;
  onChange: (side: Side) => void;
}

/** The change that runs count for, and whether they are before or after it. */
export function SideFields({ hostId, hasChange, side, onChange }: Props) {
  const changes = useQuery({ ...hostChangesQuery(hostId), enabled: !hasChange }).data ?? [];
  return (
    <>
      <Radio.Group
        label="Measured"
        value={side.phase}
        onChange={(phase) => onChange({ ...side, phase: phase as Phase })}
      >
        <Group mt={6}>
          <Radio value="before" label="Before" />
          <Radio value="after" label="After" />
        </Group>
      </Radio.Group>
      {!hasChange && changes.length > 0 && (
        <NativeSelect
          label="Change"
          description="A result that belongs to a change counts towards its verdict."
          data={[
            { value: "", label: "None" },
            ...changes.map(({ id, number, title }) => ({
              value: id,
              label: `#${String(number)} ${title}`,
            })),
          ]}
          value={side.changeId}
          onChange={(event) => onChange({ ...side, changeId: event.currentTarget.value })}
        />
      )}
    </>
  );
}
