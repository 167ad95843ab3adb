import { useSearchParams } from "react-router";

/** A page's choices, kept in its address so that a link shares them. An empty value is left out. */
export function useUrlState() {
  const [params, setParams] = useSearchParams();
  const change = (values: Record<string, string>) =>
    setParams(
      Object.entries({ ...Object.fromEntries(params), ...values }).filter(([, value]) => value),
      { replace: true, preventScrollReset: true, flushSync: true },
    );
  return [(name: string) => params.get(name) ?? "", change] as const;
}

/** The value if it is one of these. An address can hold anything. */
export function oneOf<T extends string>(value: string, choices: readonly T[]): T | undefined {
  return choices.find((choice) => choice === value);
}
