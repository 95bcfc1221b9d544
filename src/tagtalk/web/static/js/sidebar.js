// The tables and their tags. The server searches and bounds the list.

import { request } from "./api.js";
import { byId, element, fill, icon } from "./dom.js";
import { dayRange, unitView } from "./formats.js";
import { say, words } from "./language.js";

const TYPING_PAUSE_MS = 150;
const POLL_MS = 3000; // `tagtalk import` may add a table at any time
const OPEN_AT_FIRST = 3;

export class Sidebar {
  #handlers;
  #shown = ""; // the listing on the screen, as JSON
  #unsearched = ""; // the last listing of everything
  #openTables = new Map(); // what the user opened or closed, by table name

  /** `onChange(listing)` is called when the tables themselves change, not on a search. */
  constructor({ onPick, onChange, onError }) {
    this.#handlers = { onPick, onChange, onError };
    let typing;
    byId("search").addEventListener("input", () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.refresh(), TYPING_PAUSE_MS);
    });
    const poll = async () => {
      if (!document.hidden && !byId("connection").classList.contains("lost")) await this.refresh();
      setTimeout(poll, POLL_MS);
    };
    setTimeout(poll, POLL_MS);
  }

  async refresh() {
    const search = byId("search").value;
    // The header already says so when the server is away, and the next poll tries again.
    const listing = await request("GET", "/tables", { query: { search } }).catch(() => null);
    if (!listing || search !== byId("search").value) return;
    const text = JSON.stringify(listing);
    if (!search && text !== this.#unsearched) {
      this.#unsearched = text;
      this.#handlers.onChange(listing);
    }
    if (search + text === this.#shown) return; // drawing it again would lose the keyboard's place
    this.#shown = search + text;
    fill(
      byId("tables"),
      listing.tables.map((table, at) => this.#tableView(table, at, Boolean(search))),
      listing.tables.length === 0 && aside(say(search ? "sidebar.noMatch" : "sidebar.empty")),
      listing.tables_left_out > 0 && aside(say("sidebar.more", { count: listing.tables_left_out })),
    );
  }

  #tableView(table, position, searching) {
    const summary = element(
      "summary",
      { onclick: () => this.#openTables.set(table.name, !summary.parentElement.open) },
      icon("chevron"),
      element("span", { class: "table-name", title: table.name }, table.name),
      table.simulated && element("span", { class: "badge" }, say("demo.simulated")),
      element("small", {}, say("tags", { count: table.tag_count }), " · ", say("rows", { count: table.rows })),
      table.first && element("small", {}, dayRange(table)),
    );
    const remove = { class: "quiet remove", onclick: () => this.#remove(table.name) };
    return element(
      "details",
      { open: searching || (this.#openTables.get(table.name) ?? position < OPEN_AT_FIRST) },
      summary,
      element("ul", {}, table.tags.map((tag) => this.#tagView(tag))),
      table.tags_left_out > 0 && aside(say("sidebar.more", { count: table.tags_left_out })),
      table.labels.length > 0 && aside(say("sidebar.labels", { names: table.labels.join(", ") })),
      table.removable && element("button", remove, say("sidebar.remove")),
    );
  }

  #tagView({ name, unit, description }) {
    const title = description ? `${name}\n${description}` : name;
    const button = element(
      "button",
      { class: "quiet", title, onclick: () => this.#handlers.onPick(name) },
      element("span", { class: "tag-name" }, name),
      unitView({ name, unit }),
    );
    return element("li", {}, button);
  }

  async #remove(name) {
    if (!confirm(words("sidebar.confirmRemove", { name }))) return;
    await request("DELETE", "/tables", { query: { name } }).catch(this.#handlers.onError);
    await this.refresh();
  }
}

const aside = (text) => element("p", { class: "aside" }, text);
