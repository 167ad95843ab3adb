import { Button, FileInput, Group, NativeSelect, Radio, Stack, Textarea } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type DragEvent, useState } from "react";

import { ErrorAlert } from "@/components/States";
import { notifySuccess } from "@/lib/notify";
import { plural } from "@/lib/format";

import { hostChangesQuery, type Phase, uploadResult } from "./api";

interface Props {
  hostId: string;
  /** The change that the result belongs to. Without it, the form offers the host's changes. */
  changeId?: string;
  initialPhase: Phase;
  onDone: () => void;
}

export function UploadForm({ hostId, changeId, initialPhase, onDone }: Props) {
  const [phase, setPhase] = useState(initialPhase);
  const [file, setFile] = useState<File | null>(null);
  const [text, setText] = useInputState("");
  const [chosenChange, setChosenChange] = useInputState("");
  const changes = useQuery({ ...hostChangesQuery(hostId), enabled: !changeId }).data ?? [];
  const upload = useMutation({
    mutationFn: () =>
      uploadResult(hostId, file ?? new Blob([text]), {
        phase,
        change_id: changeId ?? (chosenChange || undefined),
        name: file?.name.slice(0, 200) ?? "Pasted output",
      }),
    onSuccess: ({ items }) => {
      notifySuccess(`Added ${plural(items.length, "run")}.`);
      onDone();
    },
  });
  const drop = (event: DragEvent) => {
    const dropped = event.dataTransfer.files[0];
    if (!dropped) return;
    event.preventDefault();
    setFile(dropped);
  };
  return (
    <form
      onDragOver={(event) => event.preventDefault()}
      onDrop={drop}
      onSubmit={(event) => {
        event.preventDefault();
        upload.mutate();
      }}
    >
      <Stack>
        <Radio.Group label="Measured" value={phase} onChange={(value) => setPhase(value as Phase)}>
          <Group mt={6}>
            <Radio value="before" label="Before" />
            <Radio value="after" label="After" />
          </Group>
        </Radio.Group>
        {!changeId && changes.length > 0 && (
          <NativeSelect
            label="Change"
            description="A result that belongs to a change appears on its page and in its ticket."
            data={[
              { value: "", label: "None" },
              ...changes.map(({ id, number, title }) => ({
                value: id,
                label: `#${number} ${title}`,
              })),
            ]}
            value={chosenChange}
            onChange={setChosenChange}
          />
        )}
        <FileInput
          label="File"
          placeholder="Choose a file, or drop one here"
          value={file}
          onChange={setFile}
          clearable
          clearButtonProps={{ "aria-label": "Clear the file" }}
        />
        <Textarea
          label="Or paste the output"
          placeholder="Running 30s test @ …"
          rows={9}
          wrap="off"
          spellCheck={false}
          styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)", fontSize: 12 } }}
          disabled={file !== null}
          value={text}
          onChange={setText}
          data-autofocus
        />
        <ErrorAlert error={upload.error} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onDone}>
            Cancel
          </Button>
          <Button type="submit" disabled={!file && !text.trim()} loading={upload.isPending}>
            Upload
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
