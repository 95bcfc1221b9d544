// Saved database connections.

import { request } from "../js/api.js";
import { confirmDialog, emptyState, field, formDialog, moreButton } from "../js/controls.js";
import { element, fill, icon, notice } from "../js/dom.js";
import { say, words } from "../js/language.js";
import { correctColumns, reportView } from "./columns.js";
import { addButton, outcomeBox, redraw, secretInput, section, testButton, textInput, zoneList } from "./parts.js";

const EXAMPLES = ["postgresql://user@host:5432/database", "clickhouse://user@host:8123/database", "machbase://user@host:5654"];

export async function showDatabases(place, user) {
  if (!user.is_admin) return fill(place, emptyState("lock", say("databases.saved"), say("databases.byAdmin")));
  const reports = new Map(); // the latest of each, by name

  async function draw() {
    const { connections, are_used: areUsed } = await request("GET", "/settings/databases");
    const list = connections.length ? element("ul", { class: "list" }, connections.map(row)) : emptyState("database", say("databases.none"), say("databases.how"));
    const add = addButton("databases.add", () => edit(null, connections));
    fill(place, section("databases.saved", add, !areUsed && notice(say("databases.unused")), list));
  }

  async function edit(saved, others) {
    if (await connectionDialog(saved, others, reports)) await redraw(place, draw);
  }

  function row(saved) {
    const path = `/settings/databases/${encodeURIComponent(saved.name)}`;
    const outcome = fill(outcomeBox(), reports.has(saved.name) && reportView(reports.get(saved.name)));
    const test = async () => reportView(await request("POST", `${path}/test`));

    async function correct() {
      const report = await correctColumns(saved, path);
      if (!report) return;
      reports.set(saved.name, report);
      await redraw(place, draw);
    }

    async function remove() {
      const onSubmit = () => request("DELETE", path);
      if (await confirmDialog({ title: say("databases.remove"), text: say("databases.removeWhat", { name: saved.name }), onSubmit })) {
        await redraw(place, draw);
      }
    }

    const actions = () => [
      { icon: "table", text: say("databases.columns"), run: correct },
      { icon: "edit", text: say("databases.edit"), run: () => edit(saved, []) },
      { icon: "trash", danger: true, text: say("delete"), run: remove },
    ];
    const title = element("div", {}, element("strong", {}, saved.name), element("small", {}, saved.address));
    return element("li", {}, icon("database"), title, testButton(outcome, test, { name: saved.name }), moreButton(saved.name, actions), outcome);
  }

  await draw();
}

function connectionDialog(saved, others, reports) {
  const name = textInput({ value: saved?.name, required: true, maxlength: 40, readonly: Boolean(saved) });
  const url = textInput({ value: saved?.address, required: true, placeholder: EXAMPLES[0], inputmode: "url" });
  const password = secretInput({ placeholder: Boolean(saved?.has_password) && "••••••••" });
  const zone = textInput({ value: saved?.zone, list: "zones" });
  const outcome = outcomeBox();
  const entered = () => ({ name: name.value.trim(), url: url.value, password: password.value, zone: zone.value.trim() });
  const test = async () => reportView(await request("POST", "/settings/databases/test", { body: entered() }));

  async function onSubmit() {
    const body = entered();
    const isTaken = others.some((other) => other.name.toLowerCase() === body.name.toLowerCase());
    if (isTaken) throw new Error(words("databases.taken"));
    reports.set(body.name, await request("PUT", "/settings/databases", { body }));
  }

  return formDialog({
    title: say(saved ? "databases.edit" : "databases.add"),
    onSubmit,
    body: [
      field(say("name"), name),
      field(say("databases.url"), url, element("span", { class: "examples" }, EXAMPLES.join("\n"))),
      field(say("databases.password"), password, say(saved?.has_password ? "databases.passwordKept" : "databases.passwordHint")),
      field(say("databases.zone"), zone, say("databases.zoneHint")),
      zoneList(),
      element("div", { class: "row" }, testButton(outcome, test)),
      outcome,
    ],
  });
}
