// Small ways of showing data that several parts of the page share.

import { element } from "./dom.js";
import { language, words } from "./language.js";

const FLAG = /--(table|tz|sheet|date-order|time-format|header-row|encoding|separator|decimal|replace)\b/g;
const ROLE_FLAG = /--role\b(?: COLUMN=\w+)?/g;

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
  return message.replace(ROLE_FLAG, words("option.roles")).replace(FLAG, (_, flag) => {
    const option = flag === "tz" ? "zone" : flag.replace("-", "_");
    return `“${words(`option.${option}`)}”`;
  });
}

/** An ISO time as "2024-03-09 14:00", on the clock that it was written for, not the browser's. */
export const wallClock = (time) => time.slice(0, "2024-03-09T14:00".length).replace("T", " ");

const UNIT_SECONDS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };

/** An ISO time as "3 hours ago" or "in 2 days". */
export function fromNow(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, length] = Object.entries(UNIT_SECONDS).find(([, length]) => Math.abs(seconds) >= length) ?? [];
  // In figures, since "tomorrow" and "last month" would claim a place on the calendar.
  const format = new Intl.RelativeTimeFormat(language, { numeric: unit ? "always" : "auto" });
  return unit ? format.format(Math.trunc(seconds / length), unit) : format.format(0, "second");
}

/** What a column of a file or of a database's table can be read as. */
export const ROLES = ["time", "tag", "label", "name", "value", "unit", "description", "quality", "ignored"];

export const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];
