// The tables and their tags. The server searches and bounds the list.

import { request } from "./api.js";
import { showDatabases } from "./connection.js";
import { confirmDialog } from "./controls.js";
import { afterTyping, byId, element, icon } from "./dom.js";
import { dayRange, unitView } from "./formats.js";
import { say } from "./language.js";
import { aside, refill } from "./sidebar.js";
import { forgetTrends, trendView } from "./trends.js";

const POLL_MS = 3000; // `tagtalk import` may add a table at any time
const SLOW_POLL_MS = 20_000; // while the list is hidden, or each look costs a database some queries
const OPEN_AT_FIRST = 3;

export class Tables {
  #handlers;
  #hasDatabases = false;
  #shown = ""; // the listing on the screen, as JSON
  #unsearched = ""; // of the last listing of everything: what starters are made from
  #openTables = new Map(); // what the user opened or closed, by table name

  /** `onChange(listing)` is called when the tables themselves change, not on a search. */
  constructor({ onPick, onChange }) {
    this.#handlers = { onPick, onChange };
    afterTyping(byId("search"), () => this.refresh());
    const poll = async () => {
      if (!document.hidden && !byId("connection").classList.contains("lost")) await this.refresh();
      clearTimeout(next);
      next = setTimeout(poll, byId("data-panel").hidden || this.#hasDatabases ? SLOW_POLL_MS : POLL_MS);
    };
    let next = setTimeout(poll, POLL_MS);
    byId("data-tab").addEventListener("focus", poll);
  }

  async refresh() {
    const search = byId("search").value;
    // The header already says so when the server is away, and the next poll tries again.
    const listing = await request("GET", "/tables", { query: { search } }).catch(() => null);
    if (!listing || search !== byId("search").value) return;
    showDatabases(listing.databases);
    this.#hasDatabases = listing.databases.length > 0;
    const text = JSON.stringify(listing);
    const names = JSON.stringify(listing.tables.map(({ name, tag_count: count, last }) => [name, count, last?.slice(0, 10)]));
    if (!search && names !== this.#unsearched) {
      this.#unsearched = names;
      this.#handlers.onChange(listing);
    }
    if (search + text === this.#shown) return;
    this.#shown = search + text;
    forgetTrends();
    refill(
      byId("tables"),
      listing.tables.map((table, at) => this.#tableView(table, at, Boolean(search))),
      listing.tables.length === 0 && aside(say(search ? "tables.noMatch" : "tables.empty")),
      listing.tables_left_out > 0 && aside(say("tables.more", { count: listing.tables_left_out })),
    );
  }

  #tableView(table, position, searching) {
    const summary = element(
      "summary",
      { "data-key": table.name, onclick: () => this.#openTables.set(table.name, !summary.parentElement.open) },
      icon("chevron"),
      element("span", { class: "table-name", title: table.name }, table.name),
      table.simulated && element("span", { class: "badge" }, say("demo.simulated")),
      element("small", {}, say("tags", { count: table.tag_count }), " · ", say("rows", { count: table.rows })),
      table.database && element("small", { class: "table-home" }, table.database),
      table.first && element("small", {}, dayRange(table)),
    );
    const remove = { class: "quiet remove for-admin", onclick: () => this.#remove(table.name) };
    return element(
      "details",
      { open: searching || (this.#openTables.get(table.name) ?? position < OPEN_AT_FIRST) },
      summary,
      element("ul", {}, table.tags.map((tag) => this.#tagView(table, tag))),
      table.tags_left_out > 0 && aside(say("tables.more", { count: table.tags_left_out })),
      table.labels.length > 0 && aside(say("tables.labels", { names: table.labels.join(", ") })),
      table.removable && element("button", remove, say("tables.remove")),
    );
  }

  #tagView(table, { name, unit, description }) {
    const title = description ? `${name}\n${description}` : name;
    const button = element(
      "button",
      { class: "quiet", title, "data-key": `${table.name}/${name}`, onclick: () => this.#handlers.onPick(name) },
      element("span", { class: "tag-name" }, name),
      unitView({ name, unit }),
      trendView(table, name),
    );
    return element("li", {}, button);
  }

  async #remove(name) {
    const onSubmit = () => request("DELETE", "/tables", { query: { name } });
    await confirmDialog({ title: say("tables.remove"), text: say("tables.confirmRemove", { name }), onSubmit });
    await this.refresh();
  }
}
