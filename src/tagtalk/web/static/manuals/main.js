// /manuals lists them, /manuals/ID lists one's documents, and /manuals/ID/PATH shows a document.

import { emptyState } from "../js/controls.js";
import { byId, element, fill } from "../js/dom.js";
import { say } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { showContents, showDocument } from "./reader.js";
import { showShelf } from "./shelf.js";
import { en, ko } from "./words.js";

const [manual, ...path] = location.pathname.split("/").slice(2).filter(Boolean);
const user = await startPage({ words: { en, ko }, title: !manual && "manuals.title" });
const main = byId("manuals");
try {
  if (!manual) await showShelf(main, user);
  else if (!path.length) await showContents(main, manual);
  else await showDocument(main, manual, path.join("/"));
} catch (error) {
  const back = element("a", { class: "button", href: "/manuals" }, say("manuals.all"));
  const why = error.status === 404 ? say("manuals.goneWhy") : error.message;
  fill(main, emptyState("book", say("manuals.gone"), why, back));
}
