import { Text, TextInput, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";

import type { Schemas } from "@/api/client";
import { Loaded } from "@/components/States";
import { formatBytes, formatNumber } from "@/lib/format";
import { revealHidden } from "@/lib/text";

import { filesQuery } from "./api";
import classes from "./Browser.module.css";

const MAX_LISTED = 500;

const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);

/** The manifest and the config files come first, as they are what people look for. */
function inReadingOrder(files: Schemas["BundleFile"][]) {
  const key = ({ path }: { path: string }) =>
    (path.includes("/") ? (path.startsWith("files/") ? "1" : "2") : "0") + folderOf(path);
  return [...files].sort((a, b) => key(a).localeCompare(key(b)));
}

interface Props {
  bundleId: string;
  current: string;
  onOpen: (path: string) => void;
}

export function FileList({ bundleId, current, onOpen }: Props) {
  const [typed, setTyped] = useState("");
  const list = (files: Schemas["BundleFile"][]) => (
    <ul className={classes.list} aria-label="Files">
      {files.slice(0, MAX_LISTED).map(({ path, size_bytes }, index) => (
        <li key={path}>
          {folderOf(path) !== folderOf(files[index - 1]?.path ?? "") && (
            <div className={classes.folder}>{revealHidden(folderOf(path))}</div>
          )}
          <UnstyledButton
            className={classes.file}
            aria-current={path === current}
            onClick={() => onOpen(path)}
          >
            {revealHidden(path.slice(folderOf(path).length))}
            <Text span fz="xs" c="dimmed" flex="none">
              {formatBytes(size_bytes)}
            </Text>
          </UnstyledButton>
        </li>
      ))}
      {files.length === 0 && <li className={classes.folder}>No path matches.</li>}
      {files.length > MAX_LISTED && (
        <li className={classes.folder}>
          Filter to see the other {formatNumber(files.length - MAX_LISTED)}.
        </li>
      )}
    </ul>
  );
  const wanted = typed.trim().toLowerCase();
  return (
    <div className={classes.pane}>
      <TextInput
        type="search"
        size="xs"
        p={8}
        aria-label="Filter files"
        placeholder="Filter files"
        leftSection={<Search size={14} />}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <Loaded query={useQuery(filesQuery(bundleId))}>
        {({ items }) =>
          list(inReadingOrder(items.filter(({ path }) => path.toLowerCase().includes(wanted))))
        }
      </Loaded>
    </div>
  );
}
