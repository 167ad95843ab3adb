import { NavLink } from "react-router";

import classes from "./TabLinks.module.css";

interface Props {
  label: string;
  tabs: { label: string; to: string }[];
}

/** Tabs that are links, so that each has an address to share. */
export function TabLinks({ label, tabs }: Props) {
  return (
    <nav aria-label={label} className={classes.tabs}>
      {tabs.map((tab) => (
        <NavLink key={tab.to} to={tab.to} end preventScrollReset className={classes.tab}>
          {tab.label}
        </NavLink>
      ))}
    </nav>
  );
}
