// Whether the server and its databases can be reached.

import { withMenu } from "./controls.js";
import { announce, byId, fill } from "./dom.js";
import { say } from "./language.js";

let isConnected = true;
let databases = [];
let shown = "";

/** `lookAgain` is called when the user picks a line of the status menu. */
export function startConnection(lookAgain) {
  const line = (text, ok, problem) => ({
    icon: ok ? "check" : "warning",
    text,
    note: ok ? say("connection.ok") : problem,
    run: lookAgain,
  });
  withMenu(byId("connection"), () => [
    line(say("connection.server"), isConnected, say("connection.lost")),
    ...(isConnected ? databases : []).map(({ name, ok, problem }) => line(name, ok, problem ?? say("connection.silent"))),
  ]);
}

export function showSocket(isOpen) {
  isConnected = isOpen;
  show();
}

export function showDatabases(found) {
  databases = found;
  show();
}

function show() {
  const count = databases.filter(({ ok }) => !ok).length;
  const whenConnected = count > 0 ? "partial" : "ok";
  const state = isConnected ? whenConnected : "lost";
  if (state + count === shown) return;
  const button = fill(byId("connection"), say(`connection.${state}`, { count }));
  button.className = `quiet ${state}`;
  if (shown || state !== "ok") announce(button.textContent);
  shown = state + count;
}
