// The conversation: sends questions, and puts what the server says into the transcript.

import { releaseCharts } from "./chart.js";
import { Composer } from "./composer.js";
import { byId, element, fill, notice, problem } from "./dom.js";
import { say } from "./language.js";
import { ChatSocket } from "./socket.js";
import { Turn } from "./turn.js";

export class Chat {
  composer = new Composer({
    onAsk: (question) => this.ask(question),
    onStop: () => this.#socket.send({ type: "stop" }),
  });
  #socket = new ChatSocket((event) => this.#receive(event));
  #connected = false;
  #turn = null; // the question being answered
  #hasAsked = false;
  #onConnected;

  constructor({ onConnected }) {
    this.#onConnected = onConnected;
  }

  startNew() {
    releaseCharts();
    fill(byId("transcript"));
    this.#connected = this.#hasAsked = false;
    this.#turn = null;
    this.#socket.start();
    this.#updateComposer();
    this.composer.focus();
  }

  ask = (question) => {
    if (!this.#connected || this.#turn) {
      this.composer.insert(question); // a clicked question waits in the box until it can be sent
      return;
    }
    this.#turn = new Turn(question);
    this.#hasAsked = true;
    this.#append(this.#turn.element);
    this.#socket.send({ type: "ask", question });
    this.#updateComposer();
    this.composer.focus();
  };

  /** Adds something other than a question to the transcript. */
  show(...parts) {
    this.#append(element("article", { class: "turn" }, parts));
  }

  #append(turn) {
    byId("transcript").append(turn);
    turn.scrollIntoView();
  }

  #receive(event) {
    const turn = this.#turn;
    switch (event.type) {
      case "ready":
        this.#connected = true;
        showConnection(event.model);
        if (this.#hasAsked && !event.resumed) this.show(notice(say("chat.forgotten")));
        this.#hasAsked &&= event.resumed;
        this.#onConnected();
        break;
      case "lost":
        this.#connected = false;
        showConnection(null);
        if (turn) this.#endWithout(problem(say("chat.interrupted")));
        break;
      case "step":
        turn.step(event.step);
        break;
      case "answer":
        this.#end(() => turn.answer(event, this.ask));
        break;
      case "stopped":
        this.#endWithout(notice(say("chat.stopped")));
        break;
      case "error":
        if (turn) this.#endWithout(problem(event.message));
        else this.show(problem(event.message));
        break;
    }
    this.#updateComposer();
  }

  #endWithout(reason) {
    const turn = this.#turn;
    const again = element("button", { class: "again", onclick: () => this.ask(turn.question) }, say("chat.again"));
    this.#end(() => turn.end(reason, again));
  }

  /** Shows the ending from its question down, unless the user has scrolled away to read. */
  #end(showEnding) {
    const { element: turn } = this.#turn;
    const inView = turn.getBoundingClientRect().top < byId("scroller").getBoundingClientRect().bottom;
    this.#turn = null;
    showEnding();
    if (inView) turn.scrollIntoView();
  }

  #updateComposer() {
    const whenConnected = this.#turn ? "answering" : "ready";
    this.composer.state = this.#connected ? whenConnected : "offline";
  }
}

/** `model` is null while there is no connection. */
function showConnection(model) {
  const status = byId("connection");
  if (model === null && status.classList.contains("lost")) return; // a screen reader says it once
  status.classList.toggle("lost", model === null);
  if (model === null) fill(status, say("connection.lost"));
  else fill(status, ["none", "local"].includes(model) ? say(`model.${model}`) : model);
}
