// The list of stored conversations, and what can be done with one.

import { download, request } from "./api.js";
import { addressOf } from "./chat.js";
import { confirmDialog, moreButton, renameDialog, withMenu } from "./controls.js";
import { afterTyping, byId, element, fill } from "./dom.js";
import { language, onLanguage, say, words } from "./language.js";
import { setTitle } from "./shell.js";
import { aside, refill, suggestTab } from "./sidebar.js";

const PAGE = 50;
const LONGEST_TITLE = 120;
const DAY_MS = 86_400_000;

export class Conversations {
  #chat;
  #onOpen;
  #most = PAGE;
  #latest = 0; // counts requests, so that a slow one cannot undo a later one
  #shown = "";

  /** `onOpen(conversation, turn)` goes to one, or with no id to a new one. */
  constructor(chat, onOpen) {
    [this.#chat, this.#onOpen] = [chat, onOpen];
    afterTyping(byId("chat-search"), () => {
      this.#most = PAGE;
      this.refresh();
    });
    onLanguage(() => this.refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    withMenu(byId("chat-menu"), () => this.#actions({ id: chat.conversation, title: chat.title }));
  }

  async refresh() {
    const [search, asked] = [byId("chat-search").value.trim(), ++this.#latest];
    this.#showTitle();
    const found = await request("GET", "/conversations", { query: { search, most: this.#most } }).catch(() => null);
    if (asked !== this.#latest) return;
    suggestTab(found?.conversations.length ? "chats" : "data");
    if (!found) return; // the header says so when the server is away
    const open = found.conversations.find(({ id }) => id === this.#chat.conversation);
    if (open) this.#chat.title = open.title;
    this.#showTitle();
    const view = JSON.stringify([found, search, language, open?.id, new Date().getDate()]);
    if (view !== this.#shown) this.#show(found, search);
    this.#shown = view;
  }

  #showTitle() {
    const { title } = this.#chat;
    setTitle(title);
    fill(byId("chat-title"), title || "Tagtalk");
    byId("chat-menu").hidden = title === null;
  }

  #show({ conversations, has_more: hasMore }, search) {
    const groups = [...Map.groupBy(conversations, ({ updated }) => ageOf(updated))];
    const onclick = () => {
      this.#most *= 2;
      this.refresh();
    };
    refill(
      byId("chats"),
      groups.flatMap(([age, some]) => [element("h2", {}, age), element("ul", {}, some.map((one) => this.#item(one)))]),
      conversations.length === 0 && aside(say(search ? "chats.noMatch" : "chats.none")),
      hasMore && element("button", { class: "quiet more", "data-key": "more", onclick }, say("chats.more")),
    );
  }

  #item({ id, title, match, match_turn: turn }) {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // a new tab or window
      event.preventDefault();
      this.#onOpen(id, turn);
    };
    const name = title || words("chats.untitled");
    const isOpen = id === this.#chat.conversation;
    const link = { class: "entry", href: addressOf(id), title: name, "data-key": id, "aria-current": isOpen && "page", onclick };
    const found = match && match !== title && element("small", {}, match);
    const more = moreButton(name, () => this.#actions({ id, title }));
    more.dataset.key = `more${id}`;
    return element("li", {}, element("a", link, element("span", {}, name), found), more);
  }

  #actions({ id, title }) {
    const path = `/conversations/${id}`;
    const name = title || words("chats.untitled");
    const rename = async () => {
      const onSubmit = (wanted) => request("PATCH", path, { body: { title: wanted } });
      if (await renameDialog({ name, longest: LONGEST_TITLE, onSubmit })) this.refresh();
    };
    const erase = async (how, address) => {
      const texts = { title: say(`chats.${how}`), text: say(`chats.${how}.confirm`, { name }), confirm: say(`chats.${how}.do`) };
      if (!(await confirmDialog({ ...texts, onSubmit: () => request("DELETE", address) }))) return;
      if (how === "delete" && id === this.#chat.conversation) this.#onOpen("");
      await this.refresh();
      this.#chat.composer.focus();
    };
    return [
      { icon: "edit", text: say("rename"), run: rename },
      { icon: "download", text: say("chats.markdown"), run: () => download(`${path}/markdown`) },
      { icon: "refresh", text: say("chats.clear"), run: () => erase("clear", `${path}/turns`) },
      { icon: "trash", danger: true, text: say("chats.delete"), run: () => erase("delete", path) },
    ];
  }
}

function ageOf(time) {
  const midnight = (date) => date.setHours(0, 0, 0, 0);
  const days = Math.round((midnight(new Date()) - midnight(new Date(time))) / DAY_MS);
  if (days <= 7) return words(["chats.today", "chats.yesterday"][Math.max(days, 0)] ?? "chats.week");
  return new Date(time).toLocaleDateString(language, { year: "numeric", month: "long" });
}
