// The user's reports, and their own templates.

import { API, askingFor, download, request } from "../js/api.js";
import { attempt, confirmDialog, emptyState, field, formDialog, iconButton, moreButton, starterLinks, toast } from "../js/controls.js";
import { byId, element, fill, icon, saveBlob } from "../js/dom.js";
import { wallClock } from "../js/formats.js";
import { onLanguage, say, words } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { en, ko } from "./words.js";

const user = await startPage({ words: { en, ko }, title: "reports.title" });
const list = element("ul", { class: "list" });
const templatePath = (name) => `/reports/templates/${encodeURIComponent(name)}`;

byId("more").addEventListener("click", () => showReports(list.children.length));
byId("add").addEventListener("click", addTemplate);
byId("starter").addEventListener("click", () => attempt(() => saveTemplate("/reports/starter", "template")));
onLanguage(show);
show();

function show() {
  byId("new").href = askingFor(words("reports.ask"));
  showReports();
  showTemplates();
}

async function showReports(skip = 0) {
  const found = await attempt(() => request("GET", "/artifacts", { query: { kind: "report", skip } }));
  if (!found) return;
  if (!skip) fill(list);
  list.append(...found.artifacts.map(reportRow));
  const starter = starterLinks("reports.ask");
  fill(byId("reports"), list.children.length ? list : emptyState("report", say("reports.none"), say("reports.how"), starter));
  byId("more").hidden = !found.has_more;
}

function reportRow({ id, title, made, owner }) {
  const path = `/artifacts/${id}`;
  const link = element("a", { class: "cover", href: API + path, target: "_blank" }, title);
  const remove = () => removing("reports.delete", title, path, showReports);
  return element(
    "li",
    {},
    icon("report"),
    element("div", {}, link, element("small", {}, wallClock(made))),
    owner !== user.name && element("span", { class: "badge plain" }, say("reports.from", { owner })),
    iconButton("download", "reports.download", () => attempt(() => download(path, { download: true })), { title }),
    owner === user.name && iconButton("trash", "reports.remove", remove, { title }),
  );
}

async function removing(question, text, path, showRest) {
  if (!(await confirmDialog({ title: say(question), text, onSubmit: () => request("DELETE", path) }))) return;
  await showRest();
  byId("new").focus();
}

async function showTemplates() {
  const names = await attempt(() => request("GET", "/reports/templates"));
  if (names) fill(byId("templates"), names.map(templateRow));
}

function templateRow(name) {
  const question = words("templates.ask", { name });
  const remove = () => removing("templates.delete", name, templatePath(name), showTemplates);
  return element(
    "li",
    {},
    icon("code"),
    element("div", {}, element("a", { class: "cover", href: askingFor(question) }, name), element("small", {}, `“${question}”`)),
    moreButton(name, () => [
      { icon: "download", text: say("templates.download"), run: () => saveTemplate(templatePath(name), name) },
      { icon: "trash", danger: true, text: say("delete"), run: remove },
    ]),
  );
}

async function saveTemplate(path, name) {
  const { source } = await request("GET", path);
  saveBlob(new Blob([source], { type: "text/plain" }), `${name}.html`);
}

async function addTemplate() {
  const name = element("input", { required: true, maxlength: 40, autocomplete: "off" });
  const onchange = () => (name.value ||= file.files[0]?.name.split(".")[0] ?? "");
  const file = element("input", { type: "file", required: true, accept: ".html,.htm,.j2,.jinja,.txt", onchange });

  async function onSubmit() {
    const source = await textOf(file.files[0]);
    await request("PUT", templatePath(name.value.trim().replaceAll("/", "-")), { body: { source } });
  }

  const body = [field(say("templates.file"), file, say("templates.fileHint")), field(say("name"), name, say("templates.nameHint"))];
  if (!(await formDialog({ title: say("templates.add"), body, onSubmit }))) return;
  toast(words("templates.added"));
  showTemplates();
}

async function textOf(file) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(words("templates.unreadable"));
  }
}
