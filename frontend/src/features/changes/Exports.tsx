import { Button, Menu } from "@mantine/core";
import { ChevronDown, Download } from "lucide-react";

import { type Change, type ChangeHost, exportUrl } from "./api";

export function Exports({ change, host }: { change: Change; host: ChangeHost }) {
  const forHost = change.hosts.length > 1 ? ` for ${host.name}` : "";
  const ticket = (format: string) => `${exportUrl(change, "ticket")}?format=${format}`;
  const item = (label: string, href: string) => (
    <Menu.Item component="a" href={href} download>
      {label}
    </Menu.Item>
  );
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<Download size={15} aria-hidden />}
          rightSection={<ChevronDown size={14} aria-hidden />}
        >
          Download
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {change.stale && (
          <Menu.Label c="var(--td-warn)">Stale: regenerate before you apply</Menu.Label>
        )}
        {host.plan.changes.length > 0 && (
          <>
            {item(`Patch${forHost}`, exportUrl(change, "patch", host))}
            {item(`Shell script${forHost}`, exportUrl(change, "script", host))}
          </>
        )}
        {change.diffs.length > 0 && item("Ansible playbook", exportUrl(change, "playbook"))}
        {change.diffs.length > 0 && <Menu.Divider />}
        {item("Ticket as Markdown", ticket("md"))}
        {item("Ticket as a printable page", ticket("html"))}
        {item("Ticket as JSON", ticket("json"))}
        {item("Ticket as CSV", ticket("csv"))}
      </Menu.Dropdown>
    </Menu>
  );
}
