// The turns on the screen. An event may come twice, from the socket and from the stored history.

import { releaseCharts } from "./chart.js";
import { announce, byId, element, fill } from "./dom.js";
import { Turn } from "./turn.js";

export class Transcript {
  earlier = null; // the first turn here, if the server has more before it
  #chat;
  #turns = new Map();
  #list = byId("transcript");
  #isLoading = false;
  #wanted; // a turn to scroll to, once it is here

  constructor(chat) {
    this.#chat = chat;
    const scroller = byId("scroller");
    const offerTheEnd = () => {
      byId("to-latest").hidden = !isBelowTheScreen(this.#list.lastElementChild);
    };
    scroller.addEventListener("scroll", offerTheEnd);
    new ResizeObserver(offerTheEnd).observe(this.#list);
    byId("to-latest").addEventListener("click", () => {
      this.#list.lastElementChild.scrollIntoView();
      chat.composer.focus();
    });
  }

  get isAnswering() {
    return [...this.#turns.values()].some((turn) => turn.isRunning);
  }

  /** Whether the turn that a search found lies further back. */
  get isSeeking() {
    return Boolean(this.#wanted && this.earlier);
  }

  reset({ isLoading, wanted }) {
    releaseCharts();
    fill(this.#list);
    this.#turns.clear();
    [this.#isLoading, this.#wanted, this.earlier] = [isLoading, wanted, null];
    this.#showFrame();
  }

  /** Adds something other than a question. It is not stored. */
  show(...parts) {
    this.#list.appendChild(element("article", { class: "turn" }, parts)).scrollIntoView();
    this.#showFrame();
  }

  /** Shows a question that is on its way to the server. */
  expect(id, question) {
    if (!this.#turns.has(id)) this.#add(id, question, null).element.scrollIntoView();
  }

  remove(id) {
    const turn = this.#turns.get(id);
    if (!turn) return;
    releaseCharts(turn.element);
    turn.element.remove();
    this.#turns.delete(id);
    this.#showFrame();
  }

  /** Something that happens now. */
  apply(event) {
    if (event.type === "accepted") {
      const replaced = this.#turns.get(event.replaces);
      for (const gone of replaced ? [replaced, ...this.after(replaced)] : []) this.remove(gone.id);
      this.expect(event.turn, event.question);
    }
    const turn = this.#turns.get(event.turn);
    if (!turn?.isRunning) return;
    // An ending is shown from its question down, unless the user has scrolled away to read.
    const isInView = !isBelowTheScreen(turn.element);
    turn.apply(event);
    if (turn.isRunning) return;
    announce(turn.spoken);
    if (isInView) turn.element.scrollIntoView();
  }

  /** Makes the transcript what the server has. Turns that it had already keep their zoom. */
  match(events, earlier, unsent) {
    const stored = new Set(events.map(({ turn }) => turn));
    const wasRunning = [...this.#turns.values()].find((turn) => turn.isRunning);
    for (const id of [...this.#turns.keys()]) if (!stored.has(id) && id !== unsent) this.remove(id);
    const isFirstSight = this.#isLoading;
    this.#isLoading = false;
    this.#insert(events, earlier, stored.has(unsent) ? null : this.#turns.get(unsent)?.element);
    const hasEnded = wasRunning && !wasRunning.isRunning;
    if (hasEnded) announce(wasRunning.spoken);
    if (!this.#showWanted() && (isFirstSight || hasEnded)) this.#list.lastElementChild?.scrollIntoView();
  }

  prepend(events, earlier) {
    const first = this.#list.firstElementChild;
    this.#insert(events, earlier, first);
    if (!this.#showWanted()) Object.assign(first.previousElementSibling ?? first, { tabIndex: -1 }).focus();
  }

  after(turn) {
    const follows = (other) => turn.element.compareDocumentPosition(other.element) & Node.DOCUMENT_POSITION_FOLLOWING;
    return [...this.#turns.values()].filter(follows);
  }

  #insert(events, earlier, before) {
    for (const { turn, question } of events.filter(({ type }) => type === "accepted").reverse()) {
      before = (this.#turns.get(turn) ?? this.#add(turn, question, before ?? null)).element;
    }
    for (const event of events) this.#turns.get(event.turn).apply(event);
    this.earlier = earlier ?? null;
    this.#showFrame();
  }

  #add(id, question, before) {
    const turn = new Turn(id, question, this.#chat);
    this.#turns.set(id, turn);
    this.#list.insertBefore(turn.element, before);
    this.#showFrame();
    return turn;
  }

  #showWanted() {
    const turn = this.#turns.get(this.#wanted);
    if (turn) this.#wanted = null;
    turn?.element.scrollIntoView();
    return Boolean(turn);
  }

  #showFrame() {
    byId("welcome").hidden = this.#isLoading || this.#list.childElementCount > 0;
    byId("earlier").hidden = !this.earlier;
  }
}

const isBelowTheScreen = (node) => node?.getBoundingClientRect().top >= byId("scroller").getBoundingClientRect().bottom;
