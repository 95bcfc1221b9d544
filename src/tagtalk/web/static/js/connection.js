// Whether the server and its databases can be reached.

import { request } from "./api.js";
import { withMenu } from "./controls.js";
import { announce, byId, fill } from "./dom.js";
import { say } from "./language.js";

const POLL_MS = 15_000;

let isConnected = true;
let databases = [];
let shown = "";

export function startConnection() {
  setInterval(() => document.hidden || lookAtDatabases(), POLL_MS);
  withMenu(byId("connection"), () => [
    { icon: isConnected ? "check" : "warning", text: say("connection.server"), note: say(isConnected ? "connection.ok" : "connection.lost"), run: lookAtDatabases },
    ...databases.map(({ name, ok, problem }) => ({
      icon: ok ? "check" : "warning",
      text: name,
      note: ok ? say("connection.ok") : problem,
      run: () => location.assign("/settings"),
    })),
  ]);
}

export function showSocket(isOpen) {
  isConnected = isOpen;
  show();
  lookAtDatabases();
}

async function lookAtDatabases() {
  if (!isConnected) return;
  databases = await request("GET", "/connections/status").catch(() => databases);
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
