// Puts the page's parts together.

import { questionButtons } from "./answer.js";
import { request } from "./api.js";
import { Chat } from "./chat.js";
import { announce, byId, element, fill, icon, notice, problem } from "./dom.js";
import { closeDrawer, startDrawer } from "./drawer.js";
import { acceptFiles } from "./dropping.js";
import { dayRange, withLabels } from "./formats.js";
import { importFiles } from "./importer.js";
import { language, onLanguage, say } from "./language.js";
import { showLocalModel } from "./local-model.js";
import { startPage } from "./shell.js";
import { Sidebar } from "./sidebar.js";

startPage();
const chat = new Chat({ onConnected: () => Promise.all([showWorkspace(), showLocalModel(), sidebar.refresh()]) });
const sidebar = new Sidebar({
  onPick(name) {
    closeDrawer();
    chat.composer.insert(name);
  },
  onChange({ is_demo: isDemo }) {
    byId("demo-badge").hidden = !isDemo;
    fill(byId("welcome-note"), say(isDemo ? "welcome.demo" : "welcome.own"));
    showStarters();
  },
  onError: (error) => chat.show(problem(error.message)),
});

onLanguage(showStarters);
startDrawer();
acceptFiles((files) => {
  closeDrawer();
  importFiles(files, showImported);
});
byId("new-chat").addEventListener("click", () => {
  closeDrawer();
  chat.startNew();
});
chat.startNew();

async function showWorkspace() {
  const workspace = await request("GET", "/workspace").catch(() => null);
  if (!workspace) return; // the connection went again, and its return will bring us back here
  fill(byId("zone"), workspace.zone);
  fill(byId("upload-formats"), say("upload.formats", { gigabytes: workspace.most_upload_bytes / 1e9 }));
  chat.composer.longest = workspace.most_question_characters;
}

/** The page works without starters, so a failure to get them is not worth a message. */
function starters(query) {
  return request("GET", "/starters", { query: { language, ...query } }).catch(() => []);
}

async function showStarters() {
  const asked = language;
  const questions = await starters({});
  if (asked === language) fill(byId("starters"), questionButtons("starters", questions, chat.ask, "trend"));
}

async function showImported(report) {
  const figures = [
    say("imported.rows", { read: report.rows_read, added: report.rows_added }),
    " · ",
    say("tags", { count: report.tags }),
    report.first && ` · ${dayRange(report)}`,
  ];
  const heading = element("h2", {}, icon("check"), say("imported.title", { name: report.table }));
  const notes = report.notes.map(withLabels).map(notice);
  const card = element("div", { class: "imported" }, heading, element("p", {}, figures), notes);
  const questions = await starters({ table: report.table });
  chat.show(card, questionButtons("suggestions", questions, chat.ask, "next"));
  announce(heading.textContent);
  chat.composer.focus();
  await sidebar.refresh();
}
