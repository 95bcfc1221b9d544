// The list of manuals, where they are added and removed.

import { request } from "../js/api.js";
import { confirmDialog, iconButton } from "../js/controls.js";
import { element, fill, icon, notice, problem } from "../js/dom.js";
import { say, words } from "../js/language.js";
import { meaningCard } from "./meaning.js";
import { searchOver } from "./searching.js";

const FORMATS = ".pdf,.md,.markdown,.mdx,.html,.htm,.xhtml,.txt,.text,.rst,.zip";
const MOST_MEGABYTES = 100;

export async function showShelf(main, user) {
  const list = element("ul", { class: "list" });
  const news = element("div", { class: "stack", role: "status" });
  const picker = element("input", { type: "file", accept: FORMATS, multiple: true, hidden: true, onchange: () => add([...picker.files]) });
  const addButton = element("button", { class: "primary", onclick: () => picker.click() }, icon("plus"), say("manuals.add"));

  const [meaning, updateMeaning] = meaningCard(user);

  async function refresh() {
    fill(list, (await request("GET", "/manuals")).map(row));
    await updateMeaning();
  }

  async function add(files) {
    picker.value = "";
    fill(news);
    for (const file of files) {
      const reading = element("p", { class: "notice" }, element("span", { class: "spinner" }), say("manuals.reading", { name: file.name }));
      news.append(reading);
      reading.replaceWith(...(await sent(file).catch((error) => [problem(error.message)])));
      await refresh();
    }
  }

  function row(manual) {
    async function remove() {
      const onSubmit = () => request("DELETE", `/manuals/${manual.id}`);
      if (!(await confirmDialog({ title: say("manuals.removeAsk"), text: manual.name, onSubmit }))) return;
      fill(news);
      await refresh();
      addButton.focus();
    }
    const whose = manual.is_built_in ? "builtIn" : user.name && (manual.is_shared ? "everyone" : "yours");
    const size = [say("manuals.documents", { count: manual.documents }), " · ", say("manuals.sections", { count: manual.sections })];
    return element(
      "li",
      {},
      icon("book"),
      element("div", {}, element("a", { class: "cover", href: `/manuals/${manual.id}` }, manual.name), element("small", {}, size)),
      Boolean(whose) && element("span", { class: "badge plain" }, say(`manuals.${whose}`)),
      manual.can_remove && iconButton("trash", "manuals.remove", remove, { name: manual.name }),
    );
  }

  main.addEventListener("dragover", (event) => event.preventDefault());
  main.addEventListener("drop", (event) => {
    event.preventDefault();
    add([...event.dataTransfer.files]);
  });
  await refresh();
  const audience = user.name && notice(say(user.is_admin ? "manuals.forEveryone" : "manuals.forYou"));
  const hints = [notice(say("manuals.formats", { most: MOST_MEGABYTES })), audience || null];
  const title = element("div", {}, element("h1", {}, say("manuals.title")), element("p", {}, say("manuals.intro")));
  const [box, ...views] = searchOver(element("div", { class: "stack" }, list, hints, meaning));
  fill(main, element("header", { class: "page-head" }, title, addButton, picker), box, news, views);
}

async function sent(file) {
  if (file.size > MOST_MEGABYTES * 1e6) throw new Error(words("manuals.tooLarge", { name: file.name, most: MOST_MEGABYTES }));
  const added = await request("POST", "/manuals", { query: { name: file.name }, body: file });
  const done = say(added.is_replacement ? "manuals.replaced" : "manuals.added", { name: added.manual.name });
  return [element("p", { class: "notice good" }, icon("check"), done), ...added.skipped.slice(0, 10).map(notice)];
}
