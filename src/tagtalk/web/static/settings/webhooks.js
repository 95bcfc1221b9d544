// Where the results of each user's schedules are sent.

import { request } from "../js/api.js";
import { confirmDialog, field, formDialog, iconButton } from "../js/controls.js";
import { element, fill, icon, notice } from "../js/dom.js";
import { say, words } from "../js/language.js";
import { good, outcomeBox, redraw, section, testButton, textInput } from "./parts.js";

const PATH = "/settings/webhooks";

export async function showWebhooks(place, user) {
  async function draw() {
    const list = element("ul", { class: "list" }, (await request("GET", PATH)).map(row));
    fill(place, section("webhook.title", null, list, !user.is_admin && notice(say("webhook.byAdmin"))));
  }

  function row({ user: owner, address }) {
    const name = owner || words("webhook.title");
    const query = { user: owner };
    const outcome = outcomeBox();

    async function test() {
      await request("POST", `${PATH}/test`, { query });
      return good(say("webhook.arrived"));
    }

    async function edit() {
      const url = textInput({ type: "url", required: true, placeholder: "https://" });
      const onSubmit = () => request("PUT", PATH, { body: { url: url.value, user: owner } });
      const body = field(say("provider.address"), url, say("webhook.secret"));
      if (await formDialog({ title: say("webhook.title"), body, onSubmit })) await redraw(place, draw);
    }

    async function remove() {
      const onSubmit = () => request("DELETE", PATH, { query });
      if (await confirmDialog({ title: say("webhook.remove"), text: address, onSubmit })) await redraw(place, draw);
    }

    return element(
      "li",
      {},
      icon("bell"),
      element("div", {}, element("strong", {}, owner || say("webhook.title")), element("small", {}, address ?? say("webhook.none"))),
      address && testButton(outcome, test, { name }),
      user.is_admin && iconButton("edit", "settings.edit", edit, { name }),
      address && iconButton("trash", "settings.remove", remove, { name }),
      outcome,
    );
  }

  await draw();
}
