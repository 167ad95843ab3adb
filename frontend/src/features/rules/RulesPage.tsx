import { Box, Group, NativeSelect, Stack, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronUp, FlaskConical, Search, SlidersHorizontal } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useSearchParams } from "react-router";

import type { Schemas } from "@/api/client";
import { rulesQuery } from "@/api/rules";
import { PageHeader } from "@/components/PageHeader";
import { Prose } from "@/components/Prose";
import { Rows } from "@/components/Rows";
import { Section } from "@/components/Section";
import { EmptyState, Loaded } from "@/components/States";
import { Tag } from "@/components/Tag";
import { capitalise, plural } from "@/lib/format";

import { AnalyseAgain } from "./AnalyseAgain";
import { thresholdsQuery } from "./api";
import { Thresholds } from "./Thresholds";

type Rule = Schemas["RuleInfo"];

const AREAS: Record<string, string> = {
  cpu: "CPU",
  data: "Databases",
  nginx: "nginx",
  nic: "Network cards",
  spring: "Spring Boot",
  tradeoffs: "Trade-offs",
};
const SHOW = [
  { value: "", label: "All rules" },
  { value: "live", label: "Seen live" },
  { value: "constructed", label: "Not seen live" },
  { value: "overridden", label: "Overridden" },
];

interface RowProps {
  rule: Rule;
  overrides: Schemas["ThresholdOverride"][];
  open: boolean;
  onToggle: () => void;
}

function RuleRow({ rule, overrides, open, onToggle }: RowProps) {
  const ref = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (open) ref.current?.scrollIntoView({ block: "nearest" });
  }, [open]);
  const Chevron = open ? ChevronUp : ChevronDown;
  return (
    <li ref={ref} style={{ scrollMarginBlock: 72 }}>
      <UnstyledButton w="100%" aria-expanded={open} onClick={onToggle}>
        <Group component="span" gap="4px 12px">
          <Box component="span" flex="1 1 20rem">
            <Text span display="block" fz="sm" fw={550}>
              {rule.title}
            </Text>
            <Box component="code" fz="xs" c="dimmed">
              {rule.id}
            </Box>
          </Box>
          {overrides.length > 0 && (
            <Tag tone="info" icon={SlidersHorizontal}>
              {plural(overrides.length, "override")}
            </Tag>
          )}
          {rule.seen_live ? (
            <Tag tone="good" icon={FlaskConical}>
              Seen live
            </Tag>
          ) : (
            <Tag>Not seen live</Tag>
          )}
          <Chevron size={16} color="var(--td-muted)" aria-hidden />
        </Group>
      </UnstyledButton>
      {open && (
        <Stack gap="sm" mt="sm" fz="sm">
          <Box maw={760}>
            <Prose>{rule.explanation}</Prose>
          </Box>
          {rule.reference && (
            <Text inherit c="dimmed" style={{ overflowWrap: "anywhere" }}>
              Reference: {rule.reference}
            </Text>
          )}
          <Thresholds rule={rule} overrides={overrides} />
        </Stack>
      )}
    </li>
  );
}

function Catalogue({ rules }: { rules: Rule[] }) {
  const [params, setParams] = useSearchParams();
  const overrides = useQuery(thresholdsQuery).data ?? [];
  // The address changes a moment after a key press, too late to hold the field's text.
  const [search, setSearch] = useState(params.get("q") ?? "");
  const set = (name: string, value: string) => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true, preventScrollReset: true });
  };
  const overridesOf = ({ id }: Rule) => overrides.filter(({ rule }) => rule === id);
  const show = params.get("show") ?? "";
  const shown = rules.filter((rule) => {
    const text = `${rule.id} ${rule.title} ${rule.explanation}`.toLowerCase();
    const kinds = ["", rule.seen_live ? "live" : "constructed"];
    if (overridesOf(rule).length > 0) kinds.push("overridden");
    return kinds.includes(show) && text.includes(search.trim().toLowerCase());
  });
  const row = (rule: Rule) => {
    const open = params.get("rule") === rule.id;
    const toggle = () => set("rule", open ? "" : rule.id);
    return (
      <RuleRow
        key={rule.id}
        rule={rule}
        overrides={overridesOf(rule)}
        open={open}
        onToggle={toggle}
      />
    );
  };
  return (
    <Stack gap="xl">
      <Group gap="xs">
        <TextInput
          aria-label="Search rules"
          placeholder="Search rules"
          leftSection={<Search size={15} />}
          flex="0 1 20rem"
          value={search}
          onChange={({ target }) => {
            setSearch(target.value);
            set("q", target.value);
          }}
        />
        <NativeSelect
          aria-label="Show"
          data={SHOW}
          value={show}
          onChange={({ target }) => set("show", target.value)}
        />
        <Text fz="sm" c="dimmed" role="status">
          {plural(shown.length, "rule")}
        </Text>
      </Group>
      {[...new Set(shown.map(({ area }) => area))].map((area) => (
        <Section key={area} title={AREAS[area] ?? capitalise(area)} variant="flush">
          <Rows>{shown.filter((rule) => rule.area === area).map(row)}</Rows>
        </Section>
      ))}
      {shown.length === 0 && (
        <EmptyState icon={Search} title="No rule matches">
          Try a setting's name, such as somaxconn, or show all rules.
        </EmptyState>
      )}
    </Stack>
  );
}

export function RulesPage() {
  const query = useQuery(rulesQuery);
  return (
    <>
      <PageHeader
        title="Rules"
        description="A rule that was seen live has fired on a real fault in the lab. The others were tested on constructed bundles."
        actions={<AnalyseAgain />}
      />
      <Loaded query={query}>{(rules) => <Catalogue rules={[...rules.values()]} />}</Loaded>
    </>
  );
}
