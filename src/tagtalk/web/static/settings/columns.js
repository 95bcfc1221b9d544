// What a test found in a database, and the dialog that corrects how its tables are read.

import { request } from "../js/api.js";
import { field, formDialog } from "../js/controls.js";
import { element, fill, grid, notice, problem } from "../js/dom.js";
import { dayRange, ROLES } from "../js/formats.js";
import { labelled, say, words } from "../js/language.js";
import { good } from "./parts.js";

const MOST_LISTED = 8;

export function reportView({ state, message, version, milliseconds, tables }) {
  if (!["ok", "reading"].includes(state)) return problem(message);
  const used = tables.filter((table) => !table.problem);
  const line = ({ name, rows, tags, first, last }) =>
    element("li", {}, element("b", {}, name), " ", say("database.size", { rows, tags }), first && ` · ${dayRange({ first, last })}`);
  const counts = { count: used.length, left: tables.length - used.length };
  return [
    good(say("database.ok", { version, milliseconds }), " ", say(state === "ok" ? "database.tables" : "database.reading", counts)),
    counts.left > 0 && notice(say("database.leftOut", counts)),
    element("ul", { class: "found" }, used.slice(0, MOST_LISTED).map(line)),
  ];
}

/** Resolves to the new report, or to nothing if it was cancelled. */
export async function correctColumns(saved, path) {
  const found = await request("POST", `${path}/test`);
  const roles = { ...saved.roles };
  const only = element("textarea", { rows: 2, spellcheck: "false" }, saved.tables.join("\n"));
  const reset = element("input", { type: "checkbox" });
  const picker = element("select", {}, found.tables.map((table, index) => element("option", { value: index }, table.name)));
  const shown = element("div", { class: "stack" });
  const show = () => fill(shown, tableView(found.tables[picker.value], roles));
  picker.addEventListener("change", show);
  if (found.tables.length) show();

  let report;
  async function onSubmit() {
    const tables = only.value.split("\n").map((name) => name.trim()).filter(Boolean);
    report = await request("PATCH", path, { body: { tables, roles: reset.checked ? {} : roles } });
  }
  const body = [
    found.tables.length ? field(say("columns.table"), picker) : reportView(found),
    shown,
    field(say("columns.only"), only, say("columns.onlyHint")),
    Object.keys(saved.roles).length > 0 && element("label", { class: "check" }, reset, say("columns.reset")),
  ].flat();
  await formDialog({ title: say("databases.columns"), body, onSubmit });
  return report;
}

function tableView(table, roles) {
  const row = ({ name, type, role }) => {
    const key = `${table.name}.${name}`;
    const option = (one) => element("option", { value: one, selected: one === (roles[key] ?? role) }, words(`role.${one}`));
    const onchange = ({ target }) => (roles[key] = target.value);
    const select = element("select", { onchange, ...labelled("columns.roleOf", { name }) }, ROLES.map(option));
    return [element("td", {}, name), element("td", { class: "muted" }, type), element("td", {}, select)];
  };
  const headings = ["column", "type", "role"].map((key) => element("th", {}, say(`columns.${key}`)));
  return [table.problem && problem(table.problem), table.advice && notice(table.advice), grid(headings, table.columns.map(row))];
}
