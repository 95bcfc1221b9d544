// The server's HTTP routes. Every failure becomes an Error whose message can be shown, with
// the HTTP `status` if there was one.

import { saveBlob } from "./dom.js";
import { language, words } from "./language.js";

export const API = "/api/v1";

export async function request(method, path, options) {
  const response = await send(method, path, options);
  return response.status === 204 ? null : response.json();
}

/** For a route that answers with one JSON event a line. */
export async function* requestEvents(method, path, options) {
  const response = await send(method, path, options);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(unreachable);
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

/** Resolves to the upload's id. This is XMLHttpRequest because fetch cannot tell its progress. */
export function uploadFile(file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    const transfer = new XMLHttpRequest();
    transfer.open("POST", `${API}/uploads?${new URLSearchParams({ name: file.name, language })}`);
    transfer.responseType = "json";
    transfer.upload.onprogress = (event) => onProgress(event.loaded / (event.total || 1));
    transfer.onloadend = () => {
      if (transfer.status === 401) goToLogin();
      if (transfer.status === 201) resolve(transfer.response.id);
      else reject(new Error(transfer.response?.detail ?? words("upload.failed")));
    };
    signal.addEventListener("abort", () => transfer.abort());
    transfer.send(file);
  });
}

/** Saves what a route gives under the name that it gives. Unlike a link, it can show a refusal. */
export async function download(path, query) {
  const response = await send("GET", path, { query });
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : disposition.match(/filename="([^"]+)"/)?.[1];
  saveBlob(await response.blob().catch(unreachable), name ?? "");
}

/** `body` is sent as JSON, unless it is a file. */
async function send(method, path, { query = {}, body, signal } = {}) {
  const json = body && !(body instanceof Blob);
  const parameters = new URLSearchParams(query);
  parameters.set("language", language);
  const response = await fetch(`${API}${path}?${parameters}`, {
    method,
    signal,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401) goToLogin();
  const refusal = await response.json().catch(() => null);
  throw Object.assign(new Error(refusal?.detail ?? words("error.internal")), { status: response.status });
}

/** The address of a new chat, with the question in its box. */
export const askingFor = (question) => `/?${new URLSearchParams({ ask: question })}`;

export function goToLogin() {
  if (location.pathname === "/login") return;
  location.assign(`/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

function unreachable() {
  throw new Error(words("error.unreachable"));
}
