// The login form.

import { request } from "../js/api.js";
import { byId, fill, problem } from "../js/dom.js";
import { startPage } from "../js/shell.js";
import { en, ko } from "./words.js";

startPage({ words: { en, ko }, title: "login.title", bare: true });

byId("login").addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = event.target.querySelector("button");
  if (button.ariaBusy) return;
  button.ariaBusy = true;
  try {
    await request("POST", "/session", { body: { name: byId("name").value, password: byId("password").value } });
    location.replace(destination());
  } catch (error) {
    fill(byId("refusal"), problem(error.message));
    byId("password").select();
    button.ariaBusy = null;
  }
});

/** Anyone can write a link to this page, so it leads on only within this site. */
function destination() {
  const next = new URLSearchParams(location.search).get("next") ?? "/";
  const url = URL.canParse(next, location.origin) && new URL(next, location.origin);
  if (url.origin !== location.origin || url.protocol !== location.protocol) return "/";
  url.hash ||= location.hash;
  return url.href;
}
