// A user's own account: the password, API tokens, and logging out.

import { request } from "../js/api.js";
import { attempt, confirmDialog, copy, emptyState, field, formDialog, toast } from "../js/controls.js";
import { byId, element, fill, icon } from "../js/dom.js";
import { labelled, say, words } from "../js/language.js";
import { startPage } from "../js/shell.js";
import { en, ko } from "./words.js";

const user = await startPage({ words: { en, ko }, title: "account.title" });

if (user.name) {
  fill(byId("who"), user.name);
  fill(byId("role"), say(user.is_admin ? "account.admin" : "account.member"));
  fill(
    byId("actions"),
    element("button", { onclick: changePassword }, icon("lock"), say("password.change")),
    element("button", { onclick: () => attempt(logOut) }, icon("logout"), say("account.logOut")),
  );
  byId("new-token").addEventListener("click", makeToken);
  byId("token-section").hidden = false;
  attempt(showTokens);
} else {
  const command = element("code", { class: "code" }, "tagtalk user add NAME");
  fill(byId("who"), say("account.title"));
  fill(byId("no-accounts"), emptyState("user", say("account.none"), say("account.how"), command));
}

async function logOut() {
  await request("DELETE", "/session");
  location.replace("/login");
}

async function changePassword() {
  const [current, wanted, again] = ["current-password", "new-password", "new-password"].map((autocomplete) =>
    element("input", { type: "password", autocomplete, required: true, minlength: 8, maxlength: 256 }),
  );
  const body = [
    element("input", { autocomplete: "username", value: user.name, hidden: true }), // for a password manager
    field(say("password.current"), current),
    field(say("password.new"), wanted, say("password.hint")),
    field(say("password.again"), again),
  ];
  async function onSubmit() {
    if (wanted.value !== again.value) throw new Error(words("password.differ"));
    await request("PUT", "/account/password", { body: { current: current.value, new: wanted.value } });
  }
  if (await formDialog({ title: say("password.change"), body, onSubmit })) toast(words("password.changed"));
}

async function makeToken() {
  const label = element("input", { required: true, maxlength: 100, autocomplete: "off" });
  async function onSubmit() {
    const { secret } = await request("POST", "/account/tokens", { body: { label: label.value } });
    const button = element("button", { onclick: () => copy(secret) }, icon("copy"), say("copy"));
    const line = element("div", { class: "row" }, element("code", { class: "code" }, secret), button);
    fill(byId("secret"), element("div", { class: "card stack" }, element("h3", {}, say("tokens.once")), line));
  }
  const body = field(say("tokens.label"), label);
  if (!(await formDialog({ title: say("tokens.new"), body, confirm: say("tokens.make"), onSubmit }))) return;
  byId("secret").querySelector("button").focus();
  attempt(showTokens);
}

async function showTokens() {
  const tokens = await request("GET", "/account/tokens");
  const none = element("p", { class: "card muted" }, say("tokens.none"));
  fill(byId("tokens"), tokens.length ? element("ul", { class: "list" }, tokens.map(tokenRow)) : none);
}

function tokenRow({ id, label, created, last_used }) {
  const name = label || words("tokens.unnamed");
  const dates = last_used
    ? say("tokens.used", { made: day(created), used: day(last_used) })
    : say("tokens.unused", { made: day(created) });
  async function onclick() {
    const title = say("tokens.revokeOne", { name });
    const onSubmit = () => request("DELETE", `/account/tokens/${id}`);
    if (!(await confirmDialog({ title, text: say("tokens.revokeText"), confirm: say("tokens.revoke"), onSubmit }))) return;
    fill(byId("secret"));
    byId("new-token").focus();
    attempt(showTokens);
  }
  const revoke = element("button", { class: "danger", onclick, ...labelled("tokens.revokeOne", { name }) }, say("tokens.revoke"));
  return element("li", {}, icon("key"), element("div", {}, name, element("small", {}, dates)), revoke);
}

/** Sweden writes a day as 2024-03-09, as the rest of Tagtalk does. */
function day(time) {
  return new Date(time).toLocaleDateString("sv");
}
