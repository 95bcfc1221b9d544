// Small ways of showing data that several parts of the page share.

import { element } from "./dom.js";
import { words } from "./language.js";

const FLAG = /--(table|tz|sheet|date-order|time-format|header-row|encoding|separator|decimal|replace)\b/g;

/** The times are already in the workspace's zone, which need not be the browser's. */
export function dayRange({ first, last }) {
  return [...new Set([first.slice(0, 10), last.slice(0, 10)])].join(" – ");
}

/** Nothing, when a name such as "Flow (m³/h)" already ends with its unit. */
export function unitView({ name, unit }) {
  const repeated = /[)\]]$/.test(name) && name.slice(0, -1).endsWith(unit);
  return unit && !repeated ? element("small", {}, unit) : null;
}

/** Messages about a file name the command line's flags. Here the same choices have labels. */
export function withLabels(message) {
  return message.replace(FLAG, (_, flag) => {
    const option = flag === "tz" ? "zone" : flag.replace("-", "_");
    return `“${words(`option.${option}`)}”`;
  });
}
