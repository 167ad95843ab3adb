import { Box, Button, Group, Paper, Stack, Text, Textarea } from "@mantine/core";
import { useDisclosure, useInputState } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Check } from "lucide-react";
import type { ReactNode } from "react";

import { useHasRole } from "@/api/session";
import { ErrorAlert } from "@/components/States";
import { Tag } from "@/components/Tag";
import { Time } from "@/components/Time";
import { notifyError } from "@/lib/notify";

import { replyTo, resolveThread, type Thread } from "./api";

export function ThreadView({
  changeId,
  thread,
  children,
}: {
  changeId: string;
  thread: Thread;
  children?: ReactNode;
}) {
  const canWrite = useHasRole("engineer");
  const [replying, reply] = useDisclosure();
  const [unfolded, fold] = useDisclosure();
  const resolved = thread.resolved_by !== null;
  const resolve = useMutation({
    mutationFn: () => resolveThread(changeId, thread.id, !resolved),
    onError: notifyError,
  });
  return (
    <Paper withBorder radius="md" p="sm" role="group" aria-label="Thread">
      <Stack gap="xs">
        {children}
        {(!resolved || unfolded) &&
          thread.comments.map((comment) => (
            <Box key={comment.id} style={{ overflowWrap: "anywhere" }}>
              <Text size="xs" c="dimmed">
                <Text span inherit fw={600} c="var(--td-text)">
                  {comment.author}
                </Text>{" "}
                <Time value={comment.created_at} />
              </Text>
              <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
                {comment.body}
              </Text>
            </Box>
          ))}
        {replying ? (
          <CommentBox
            label="Your reply"
            send={(body) => replyTo(changeId, thread.id, body)}
            onDone={reply.close}
          />
        ) : (
          <Group gap={6}>
            {resolved && (
              <Tag tone="good" icon={Check}>
                Resolved by {thread.resolved_by}
              </Tag>
            )}
            {resolved && (
              <Button variant="default" size="compact-xs" onClick={fold.toggle}>
                {unfolded ? "Hide" : "Show"}
              </Button>
            )}
            {canWrite && !resolved && (
              <Button variant="default" size="compact-xs" onClick={reply.open}>
                Reply
              </Button>
            )}
            {canWrite && (
              <Button
                variant="default"
                size="compact-xs"
                loading={resolve.isPending}
                onClick={() => resolve.mutate()}
              >
                {resolved ? "Reopen" : "Resolve"}
              </Button>
            )}
          </Group>
        )}
      </Stack>
    </Paper>
  );
}

interface BoxProps {
  label: string;
  send: (body: string) => Promise<unknown>;
  onDone: () => void;
}

export function CommentBox({ label, send, onDone }: BoxProps) {
  const [body, setBody] = useInputState("");
  const post = useMutation({ mutationFn: () => send(body), onSuccess: onDone });
  return (
    <Stack gap="xs">
      <Textarea
        aria-label={label}
        placeholder={label}
        rows={2}
        maxLength={10_000}
        value={body}
        onChange={setBody}
        autoFocus
      />
      <ErrorAlert error={post.error} />
      <Group gap={6}>
        <Button
          size="xs"
          disabled={!body.trim()}
          loading={post.isPending}
          onClick={() => post.mutate()}
        >
          Post
        </Button>
        <Button size="xs" variant="default" onClick={onDone}>
          Cancel
        </Button>
      </Group>
    </Stack>
  );
}
