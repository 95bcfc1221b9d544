// The button that puts one of the chat's charts on a dashboard.

import { field, formDialog, iconButton, toast, withMenu } from "../js/controls.js";
import { element } from "../js/dom.js";
import { addWords, say } from "../js/language.js";
import { LONGEST_TITLE, send } from "./actions.js";
import { en, ko } from "./words.js";

addWords({ en, ko });

/** `request` is the chart's entry in an answer's `requests`. `title` suggests a new dashboard's name. */
export function pinButton(request, title) {
  const pinned = (board) => {
    const link = element("a", { href: board.url, style: "color: inherit" }, board.title);
    toast(element("span", {}, say("pin.done"), link));
  };
  const toExisting = (board) => ({
    icon: "dashboard",
    text: board.title,
    run: () => send("POST", `/${board.id}/panels`, { body: { request } }).then(pinned),
  });
  const toNew = () => {
    const value = title.slice(0, LONGEST_TITLE);
    const name = element("input", { value, required: true, maxlength: LONGEST_TITLE, autocomplete: "off" });
    formDialog({
      title: say("pin.newTitle"),
      body: field(say("name"), name),
      confirm: say("pin.confirm"),
      onSubmit: () => send("POST", "", { body: { title: name.value, requests: [request] } }).then(pinned),
    });
    name.select();
  };
  return withMenu(iconButton("pin", "pin.button"), async () => {
    const own = (await send("GET", "")).filter((board) => board.is_own);
    return [...own.map(toExisting), { icon: "plus", text: say("pin.new"), run: toNew }];
  });
}
