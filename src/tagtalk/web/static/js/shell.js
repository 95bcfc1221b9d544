// The frame of every page: navigation, language, theme and who is logged in.

import { request } from "./api.js";
import { byId, element, fill, icon } from "./dom.js";
import {
  addWords,
  labelled,
  language,
  languageButton,
  onLanguage,
  say,
  setLanguage,
  titled,
  translatePage,
  words,
} from "./language.js";
import { themeButton } from "./theme.js";

const PAGE_ICONS = {
  chat: "chat",
  dashboards: "dashboard",
  reports: "report",
  schedules: "calendar",
  manuals: "book",
  artifacts: "folder",
};
const UNSEEN_POLL_MS = 30_000;
const NOBODY = { name: "", is_admin: true };

/**
 * Call it first. `words` are the page's own, as `{ en, ko }`; `title` is the key of the tab's
 * title; a `bare` page has no navigation. Resolves to the user, whose name is "" with no accounts.
 */
export async function startPage({ words: ownWords = {}, title, bare = false } = {}) {
  addWords(ownWords);
  const switches = [languageButton(), themeButton()];
  document.body.prepend(bare ? element("header", { class: "switches" }, switches) : navigation(switches));
  const ownSkip = document.querySelector(".skip");
  if (!bare) document.body.prepend(ownSkip ?? skipButton());
  document.body.append(
    element("div", { id: "toasts", role: "status" }),
    element("div", { id: "announcer", class: "unseen", "aria-live": "polite" }),
  );
  translatePage();
  if (title) {
    setTitle(words(title));
    onLanguage(() => setTitle(words(title)));
  }
  if (bare) return NOBODY;

  followTheUsersLanguage();
  showUnseen();
  setInterval(() => document.hidden || showUnseen(), UNSEEN_POLL_MS);
  // The server decides what a user may do. This only chooses what is offered.
  const { user = NOBODY } = await request("GET", "/workspace").catch(() => ({}));
  if (user.name) byId("navigation").append(accountLink(user.name));
  return user;
}

export function setTitle(text) {
  document.title = text ? `${text} · Tagtalk` : "Tagtalk";
}

/** Counts the results of schedules that the user has not seen. Call it again after showing them. */
export async function showUnseen() {
  const { count } = await request("GET", "/schedules/unseen").catch(() => ({ count: 0 }));
  const figure = element("span", { "aria-hidden": "true" }, count > 99 ? "99+" : count);
  fill(byId("unseen"), figure, element("span", { class: "unseen" }, say("nav.unseen", { count }))).hidden = !count;
}

/** The choice goes with the user to another browser. The page works without that. */
async function followTheUsersLanguage() {
  const path = "/settings/preferences";
  byId("language").addEventListener("click", () => request("PATCH", path, { body: { language } }).catch(() => {}));
  if (localStorage.getItem("language")) return;
  const saved = await request("GET", path).catch(() => null);
  if (saved?.language && !localStorage.getItem("language")) setLanguage(saved.language);
}

function navigation(switches) {
  return element(
    "nav",
    { id: "navigation", ...labelled("nav.title") },
    element("img", { src: "/static/icon.svg", alt: "Tagtalk", width: 28, height: 28 }),
    Object.entries(PAGE_ICONS).map(([page, iconName]) => pageLink(page, iconName)),
    element("span", { class: "spacer" }),
    pageLink("settings", "settings"),
    switches,
  );
}

function pageLink(page, iconName) {
  const link = { href: page === "chat" ? "/" : `/${page}`, "aria-current": isHere(page) && "page" };
  const count = page === "schedules" && element("span", { id: "unseen", hidden: true });
  return element("a", link, icon(iconName), say(`nav.${page}`), count);
}

function accountLink(name) {
  const link = { href: "/account", "aria-current": isHere("account") && "page", ...titled("nav.account", { name }) };
  return element("a", link, icon("user"), element("span", {}, name));
}

const isHere = (page) => page === (location.pathname.split("/")[1] || "chat");

function skipButton() {
  const onclick = () => Object.assign(document.querySelector("main"), { tabIndex: -1 }).focus();
  return element("button", { class: "skip", onclick }, say("nav.skip"));
}
