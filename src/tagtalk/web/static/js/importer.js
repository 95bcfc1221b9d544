// Takes files one at a time through the dialog: upload, preview, corrections, import.

import { request, requestEvents, uploadFile } from "./api.js";
import { byId, fill, icon } from "./dom.js";
import { withLabels } from "./formats.js";
import { say, words } from "./language.js";
import { PreviewForm } from "./preview.js";

let queue = Promise.resolve();

/** `onImported` gets the report of each table. */
export function importFiles(files, onImported) {
  for (const file of files) {
    queue = queue.then(async () => {
      for (const report of await new FileImport(file).run()) await onImported(report);
    });
  }
}

class FileImport {
  #file;
  #path; // of the upload, once the server has it
  #closed = new AbortController();
  #form = new PreviewForm(() => this.#attempt(() => this.#preview()));
  #previewing = null; // the latest request for a preview; earlier ones are ignored
  #reports = [];

  constructor(file) {
    this.#file = file;
  }

  /** Resolves when the dialog closes, to a report for each table that was imported. */
  async run() {
    const dialog = byId("import");
    const { signal } = this.#closed;
    const confirm = (event) => {
      event.preventDefault();
      this.#attempt(() => this.#import());
    };
    byId("import-form").addEventListener("submit", confirm, { signal });
    byId("import-cancel").addEventListener("click", () => dialog.close(), { signal });
    fill(byId("import-title"), this.#file.name);
    fill(byId("import-subtitle"));
    fill(byId("preview"));
    byId("import-confirm").disabled = true;
    dialog.showModal();
    this.#attempt(() => this.#upload());

    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    this.#closed.abort();
    // If this fails the server has gone, and has deleted its uploads itself.
    if (this.#path) request("DELETE", this.#path).catch(() => {});
    return this.#reports;
  }

  async #attempt(action) {
    showProblem(null);
    try {
      await action();
    } catch (error) {
      if (this.#closed.signal.aborted) return;
      showProblem(error.message);
      showProgress(null);
    }
  }

  async #upload() {
    const { most_upload_bytes: most, saves_imports: saves } = await request("GET", "/workspace");
    if (this.#file.size > most) throw new Error(words("upload.tooLarge", { gigabytes: most / 1e9 }));
    const onProgress = (fraction) => showProgress("upload.sending", fraction);
    onProgress(0);
    this.#path = `/uploads/${await uploadFile(this.#file, onProgress, this.#closed.signal)}`;
    fill(byId("import-subtitle"), say("upload.check"), " ", say(saves ? "upload.saved" : "upload.temporary"));
    await this.#preview();
    (byId("preview").querySelector("[aria-invalid=true]") ?? byId("import-confirm")).focus();
  }

  async #preview() {
    showProgress("upload.reading");
    const asked = (this.#previewing = this.#readPreview());
    const [preview, tableExists] = await asked;
    if (asked !== this.#previewing) return;
    this.#form.show(preview, tableExists);
    showProblem(preview.problem);
    showProgress(null);
    byId("import-confirm").disabled = Boolean(preview.problem);
  }

  async #readPreview() {
    const { signal } = this.#closed;
    const preview = await request("POST", `${this.#path}/preview`, { body: this.#form.options, signal });
    const name = preview.options.table ?? "";
    const { tables } = await request("GET", "/tables", { query: { search: name }, signal });
    return [preview, tables.some((table) => table.name === name && !table.simulated)];
  }

  async #import() {
    this.#previewing = null; // a preview that comes late must not switch the button back on
    byId("import-confirm").disabled = byId("preview").inert = true;
    try {
      const sent = { body: this.#form.options, signal: this.#closed.signal };
      for await (const event of requestEvents("POST", `${this.#path}/import`, sent)) {
        if (event.type === "error") throw new Error(event.message);
        if (event.type === "progress") showProgress("upload.importing", event.fraction);
        if (event.type === "imported") this.#reports = event.reports;
      }
      byId("import").close();
    } finally {
      byId("import-confirm").disabled = byId("preview").inert = false;
    }
  }
}

function showProblem(message) {
  byId("import-problem").hidden = !message;
  fill(byId("import-problem"), icon("warning"), message && withLabels(message));
  if (message) byId("import-problem").scrollIntoView({ block: "nearest" });
}

/** With no fraction, the bar only shows that work is going on. */
function showProgress(phase, fraction) {
  byId("import-progress").hidden = !phase;
  if (phase && byId("import-phase").textContent !== words(phase)) fill(byId("import-phase"), words(phase));
  if (fraction === undefined) byId("import-bar").removeAttribute("value");
  else byId("import-bar").value = fraction;
}
