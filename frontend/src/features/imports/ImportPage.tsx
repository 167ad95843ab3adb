import { Button, Group, Paper, Progress, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { useNavigate, useSearchParams } from "react-router";

import type { Schemas } from "@/api/client";
import { hasStatus } from "@/api/errors";
import { useHasRole } from "@/api/session";
import { PageHeader } from "@/components/PageHeader";
import { EmptyState, ErrorAlert } from "@/components/States";
import { notifySuccess } from "@/lib/notify";

import { upload, type Upload } from "./api";
import { Evidence, type Given } from "./Evidence";
import { FormatSelect } from "./FormatSelect";
import { Findings, Reading } from "./Preview";
import { Save } from "./Save";

const EVERYTHING = "*";

function UploadProgress({ fraction }: { fraction: number }) {
  const sent = fraction >= 1;
  return (
    <Group gap="sm" flex="1 1 14rem" role="status">
      <Progress aria-label="Upload" value={fraction * 100} animated={sent} w={180} />
      <Text fz="sm" c="dimmed">
        {sent ? "Reading…" : `Uploading, ${Math.floor(fraction * 100)}%`}
      </Text>
    </Group>
  );
}

function Importer() {
  const hostId = useSearchParams()[0].get("host");
  const navigate = useNavigate();
  const [given, setGiven] = useState<Given>({ text: "", files: [] });
  const [readAs, setReadAs] = useState<Upload["readAs"]>({});
  const [preview, setPreview] = useState<Schemas["ImportPreview"]>();
  const [progress, setProgress] = useState(0);
  const pasted = given.text.trim() ? [{ name: "pasted", data: new Blob([given.text]) }] : [];
  const files = [...pasted, ...given.files];

  const analyse = useMutation({
    mutationFn: (chosen: Upload["readAs"]) =>
      upload<Schemas["ImportPreview"]>(
        "/api/v1/imports/preview",
        { files, readAs: chosen, host: hostId ? { host_id: hostId } : null },
        setProgress,
      ),
  });
  const save = useMutation({
    mutationFn: (host: Upload["host"]) =>
      upload<Schemas["ImportReceipt"]>("/api/v1/imports", { files, readAs, host }, setProgress),
    onSuccess: ({ host_id, duplicate }) => {
      notifySuccess(duplicate ? "The host already has this bundle." : "Saved.");
      void navigate(`/hosts/${host_id}`);
    },
  });
  // A callback given to `mutate` runs only for the last call, so an old answer never shows.
  const run = (chosen: Upload["readAs"]) => {
    setReadAs(chosen);
    analyse.mutate(chosen, { onSuccess: setPreview });
  };
  const override = (name: string, format: string) => {
    // The server takes the first name that matches.
    const others = Object.entries(readAs).filter(([key]) => key !== name);
    run(Object.fromEntries(format ? [[name, format], ...others] : others));
  };
  const edit = (next: Given) => {
    setGiven(next);
    // Overrides name lines and files, which only adding leaves in place.
    if (!next.text.startsWith(given.text) || next.files.length < given.files.length) setReadAs({});
    setPreview(undefined);
    analyse.reset();
    save.reset();
  };

  return (
    <Stack gap="xl">
      <Stack gap="sm">
        <Evidence value={given} onChange={edit} />
        <Group>
          <Button
            variant={preview ? "default" : "filled"}
            disabled={files.length === 0}
            loading={analyse.isPending}
            onClick={() => run(readAs)}
          >
            Analyse
          </Button>
          {analyse.isPending || save.isPending ? (
            <UploadProgress fraction={progress} />
          ) : (
            <Text fz="sm" c="dimmed" flex="1 1 14rem">
              Nothing is stored until you save it, and secrets are redacted first.
            </Text>
          )}
        </Group>
        <ErrorAlert error={analyse.error} />
        {(EVERYTHING in readAs || (!preview && hasStatus(analyse.error, 422))) && (
          <FormatSelect
            label="Read everything as"
            maw={220}
            value={readAs[EVERYTHING] ?? ""}
            onChange={(format) => run(format ? { [EVERYTHING]: format } : {})}
          />
        )}
      </Stack>
      {preview && (
        <>
          {!analyse.error && <Findings preview={preview} />}
          <Save hostId={hostId} suggested={preview.hostname} save={save} />
          <Reading preview={preview} readAs={readAs} onOverride={override} />
        </>
      )}
    </Stack>
  );
}

export function ImportPage() {
  const canImport = useHasRole("engineer");
  return (
    <>
      <PageHeader
        title="Import"
        description="Diagnose one host from what you already have. It needs no agent."
      />
      {canImport ? (
        <Importer />
      ) : (
        <Paper withBorder>
          <EmptyState icon={Lock} title="Importing needs the engineer role">
            Ask an admin for it, or run <code>tunediff analyze</code> on your own machine.
          </EmptyState>
        </Paper>
      )}
    </>
  );
}
