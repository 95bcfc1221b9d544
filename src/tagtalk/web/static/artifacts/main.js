// The files that answers have made, and those that others have shared.

import { API, download, request } from "../js/api.js";
import { attempt, confirmDialog, copy, emptyState, moreButton } from "../js/controls.js";
import { afterTyping, byId, element, fill, icon } from "../js/dom.js";
import { wallClock } from "../js/formats.js";
import { labelled, say, words } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { en, ko } from "./words.js";

const KIND_ICONS = { chart: "trend", forecast: "clock", dashboard: "dashboard", report: "report" };

const user = await startPage({ words: { en, ko }, title: "files.title" });
const list = element("ul", { class: "list" });
const filter = {};
let latest = 0;

const searchBox = element("input", {
  type: "search",
  maxlength: 200,
  placeholder: words("files.search"),
  "data-placeholder": "files.search",
  ...labelled("files.search"),
});
afterTyping(searchBox, () => load());
fill(byId("search"), icon("search"), searchBox);
fill(byId("kinds"), [null, ...Object.keys(KIND_ICONS)].map(kindButton));
byId("more").addEventListener("click", () => load(list.children.length));
load();

function kindButton(kind) {
  function onclick({ currentTarget }) {
    for (const button of byId("kinds").children) button.ariaCurrent = button === currentTarget || null;
    if (kind) filter.kind = kind;
    else delete filter.kind;
    load();
  }
  return element("button", { onclick, "aria-current": !kind && "true" }, say(`files.${kind ?? "all"}`));
}

async function load(skip = 0) {
  const turn = ++latest;
  filter.search = searchBox.value.trim();
  const found = await attempt(() => request("GET", "/artifacts", { query: { ...filter, skip } }));
  if (!found || turn !== latest) return;
  if (!skip) fill(list);
  list.append(...found.artifacts.map(row));
  const [title, text] = filter.search || filter.kind ? ["noMatch", "widen"] : ["none", "how"];
  fill(byId("files"), list.children.length ? list : emptyState("folder", say(`files.${title}`), say(`files.${text}`)));
  byId("more").hidden = !found.has_more;
}

function row(file) {
  const path = `/artifacts/${file.id}`;
  const isOwn = file.owner === user.name;
  const link = element("a", { class: "cover", href: API + path, target: "_blank" }, file.title);
  const about = element("small", {}, say(`files.${file.kind}`), ` · ${wallClock(file.made)}`);
  const sharing = isOwn ? say("files.shared") : say("files.from", { owner: file.owner });

  async function toggleSharing() {
    const changed = row(await request("PATCH", path, { body: { shared: !file.shared } }));
    item.replaceWith(changed);
    changed.querySelector("button").focus();
  }

  async function remove() {
    const onSubmit = () => request("DELETE", path);
    if (!(await confirmDialog({ title: say("files.delete"), text: file.title, onSubmit }))) return;
    ((item.nextSibling ?? item.previousSibling)?.querySelector("button") ?? searchBox).focus();
    item.remove();
    if (!list.children.length) load();
  }

  const share = file.shared ? { text: say("files.unshare") } : { text: say("files.share"), note: say("files.shareNote") };
  const actions = () => [
    { icon: "download", text: say("files.download"), run: () => download(path, { download: true }) },
    { icon: "link", text: say("files.copyLink"), run: () => copy(link.href) },
    isOwn && user.name && { icon: "share", ...share, run: toggleSharing },
    isOwn && { icon: "trash", danger: true, text: say("delete"), run: remove },
  ];
  const item = element(
    "li",
    {},
    icon(KIND_ICONS[file.kind]),
    element("div", {}, link, about),
    file.shared && element("span", { class: isOwn ? "badge good" : "badge plain" }, sharing),
    moreButton(file.title, actions),
  );
  return item;
}
