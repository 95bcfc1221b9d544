// Puts the chat page's parts together.

import { questionButtons } from "./answer.js";
import { request } from "./api.js";
import { addressOf, Chat } from "./chat.js";
import { startConnection } from "./connection.js";
import { Conversations } from "./conversations.js";
import { announce, byId, element, fill, icon, notice } from "./dom.js";
import { acceptFiles } from "./dropping.js";
import { favouriteOf, favourites, loadFavourites, startFavourites } from "./favourites.js";
import { dayRange, withLabels } from "./formats.js";
import { importFiles } from "./importer.js";
import { language, onLanguage, say } from "./language.js";
import { showLocalModel } from "./local-model.js";
import { overrideModel, overriding, showDefaultModel, startModelPicker } from "./model-picker.js";
import { startPage } from "./shell.js";
import { closeDrawer, showTab, startSidebar } from "./sidebar.js";
import { Tables } from "./tables.js";

const MOST_FAVOURITES_OFFERED = 4;
const MOST_OFFERED = 6;

const knowingUser = startPage();
const chat = new Chat({
  onConnected: () => Promise.all([showWorkspace(), tables.refresh(), loadFavourites()]),
  onChange: () => conversations.refresh(),
  onAnswer: () => tables.refresh(), // the question may have found a database gone, or back
});
const conversations = new Conversations(chat, go);
const tables = new Tables({
  onPick(name) {
    closeDrawer();
    chat.composer.insert(name);
  },
  onChange({ is_demo: isDemo }) {
    byId("demo-badge").hidden = !isDemo;
    fill(byId("welcome-note"), say(isDemo ? "welcome.demo" : "welcome.own"));
    loadStarters();
  },
});
let starters = [];

onLanguage(loadStarters);
startSidebar();
startConnection(() => tables.refresh());
startModelPicker();
startFavourites({
  onAsk(question) {
    closeDrawer();
    chat.ask(question);
  },
  onChange: showStarters,
});
byId("new-chat").addEventListener("click", () => go(""));
byId("local-model").addEventListener("downloaded", ({ detail }) => detail.is_default && showDefaultModel("local"));
addEventListener("popstate", () => {
  if (inAddress("chat") !== (chat.title === null ? "" : chat.conversation)) chat.open(inAddress("chat"));
});
chat.composer.text ||= inAddress("ask");
chat.open(inAddress("chat"));

const user = await knowingUser;
keepThroughReloads(`unsent:${user.name}`);
document.body.classList.toggle("not-admin", !user.is_admin);
if (user.is_admin) {
  acceptFiles((files) => {
    closeDrawer();
    importFiles(files, showImported);
  });
}

function inAddress(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

function go(conversation, turn) {
  closeDrawer();
  if (conversation !== inAddress("chat")) history.pushState(null, "", addressOf(conversation));
  chat.open(conversation, { turn });
}

/** What the server has not yet had: the text in the box, a question on its way, and this tab's model. */
function keepThroughReloads(key) {
  const { draft, unsent, conversation, model } = JSON.parse(sessionStorage.getItem(key) ?? "{}");
  sessionStorage.removeItem(key);
  if (model) overrideModel(model);
  if (unsent && conversation === inAddress("chat") && !chat.unsent) chat.open(conversation, { unsent });
  else if (unsent) chat.composer.text ||= unsent.question;
  chat.composer.text ||= draft ?? "";
  addEventListener("pagehide", () => {
    const kept = { draft: chat.composer.text, unsent: chat.unsent, conversation: inAddress("chat"), model: overriding };
    sessionStorage.setItem(key, JSON.stringify(kept));
  });
}

async function showWorkspace() {
  const workspace = await request("GET", "/workspace").catch(() => null);
  if (!workspace) return; // the connection went again, and its return will bring us back here
  fill(byId("zone"), workspace.zone);
  fill(byId("upload-formats"), say("upload.formats", { gigabytes: workspace.most_upload_bytes / 1e9 }));
  chat.composer.longest = workspace.most_question_characters;
  if (workspace.user.is_admin) await showLocalModel();
}

/** The page works without starters, so a failure to get them is not worth a message. */
function startersFor(query) {
  return request("GET", "/starters", { query }).catch(() => []);
}

async function loadStarters() {
  const asked = language;
  const questions = await startersFor({});
  if (asked !== language) return;
  starters = questions;
  showStarters();
}

function showStarters() {
  const kept = favourites.slice(0, MOST_FAVOURITES_OFFERED).map(({ question }) => question);
  const questions = [...new Set([...kept, ...starters])].slice(0, MOST_OFFERED);
  const offered = questionButtons("starters", questions, chat.ask, (question) => (favouriteOf(question) ? "star" : "trend"));
  if (offered?.innerHTML !== byId("starters").firstChild?.innerHTML) fill(byId("starters"), offered);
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
  const questions = await startersFor({ table: report.table });
  chat.transcript.show(card, questionButtons("suggestions", questions, chat.ask, "next"));
  announce(heading.textContent);
  showTab("data");
  chat.composer.focus();
  await tables.refresh();
}
