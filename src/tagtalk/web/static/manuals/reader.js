// A manual's list of documents, and one document with the cited passage marked.

import { request } from "../js/api.js";
import { element, fill, icon } from "../js/dom.js";
import { labelled, say } from "../js/language.js";
import { setTitle } from "../js/shell.js";
import { blockElements } from "./blocks.js";
import { searchOver } from "./searching.js";

const OUTLINE_DEPTH = 3;

const encoded = (path) => path.split("/").map(encodeURIComponent).join("/");

export async function showContents(main, id) {
  const { manual, titles } = await request("GET", `/manuals/${id}`);
  const entries = Object.entries(titles);
  const address = (path) => `/manuals/${manual.id}/${encoded(path)}`;
  if (entries.length === 1) return location.replace(address(entries[0][0]));
  const row = ([path, title]) =>
    element("li", {}, element("div", {}, element("a", { class: "cover", href: address(path) }, title), element("small", {}, path)));
  setTitle(manual.name);
  fill(main, heading(manual.name), searchOver(element("ul", { class: "list" }, entries.map(row)), manual.id));
}

export async function showDocument(main, id, path) {
  const [{ manual }, { title, sections }] = await Promise.all([
    request("GET", `/manuals/${id}`),
    request("GET", `/manuals/${id}/documents/${path}`),
  ]);
  const anchor = decodeURIComponent(location.hash.slice(1));
  const [first, last] = (new URLSearchParams(location.search).get("blocks") ?? "-1").split("-").map(Number);
  const parts = sections.map((section, index) => {
    const isCited = (block) => section.anchor === anchor && first <= block && block <= last;
    const before = sections[index - 1] ?? { headings: [title] };
    return element("section", { id: `at-${section.anchor}` }, pageMark(section, before), newHeadings(section, before), blockElements(section.blocks, isCited));
  });
  const up = manual.documents > 1 && element("a", { href: `/manuals/${manual.id}` }, manual.name);
  setTitle(title);
  fill(main, heading(title, up), element("div", { class: "reader" }, element("article", { class: "text" }, parts), outline(sections, title)));
  const goTo = () => document.getElementById(`at-${decodeURIComponent(location.hash.slice(1))}`)?.scrollIntoView();
  addEventListener("hashchange", goTo);
  goTo();
  const cited = main.querySelector(".cited");
  if (cited && cited.getBoundingClientRect().top > innerHeight / 2) cited.scrollIntoView();
}

function heading(title, up) {
  const trail = element("p", { class: "row" }, element("a", { href: "/manuals" }, say("manuals.title")), up && icon("chevron"), up);
  return element("header", { class: "page-head" }, element("div", {}, trail, element("h1", {}, title)));
}

function pageMark({ page }, before) {
  return page && page !== before.page && element("p", { class: "page-mark" }, say("manuals.page", { page: String(page) }));
}

/** The headings that the section before it has not shown. */
function unshown({ headings }, before) {
  const from = headings.findIndex((text, depth) => text !== before.headings[depth]);
  return from < 0 ? [] : headings.map((text, depth) => ({ text, depth })).slice(from);
}

function newHeadings(section, before) {
  return unshown(section, before).map(({ text, depth }) => element(`h${Math.min(Math.max(depth + 1, 2), 6)}`, {}, text));
}

function outline(sections, title) {
  const links = sections.flatMap((section, index) =>
    unshown(section, sections[index - 1] ?? { headings: [title] })
      .filter(({ depth }) => depth < OUTLINE_DEPTH)
      .map(({ text, depth }) => element("a", { href: `#${encodeURIComponent(section.anchor)}`, class: depth > 1 && "inner" }, text)),
  );
  return links.length > 2 && element("nav", labelled("manuals.outline"), links);
}
