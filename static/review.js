// The evidence and reviews of the selected value or claim, and keys that step through those that need review.
// The form is part of the page, so it takes keys at once however slow the network is.
import { request } from "./feedback.js";
import { SELECTABLE, addressOf, focusOn, reveal, selectValue, selected, setAddress } from "./selection.js";
import { showTimes } from "./times.js";

const byId = (id) => document.getElementById(id);
const TYPED = ["correction", "source_url", "note"];
// By a value's place: what was typed for it and not saved, and the address and version that its writer saw.
const STORED = `review drafts at ${location.pathname}`;
const drafts = new Map(JSON.parse(sessionStorage[STORED] ?? "[]"));
addEventListener("pagehide", () => (sessionStorage[STORED] = JSON.stringify([...drafts])));
// By a value's address: our own last review, which the page may not show yet.
const savedVersions = new Map();
let shownHtml;
let saving = Promise.resolve();
let strayKeyAt = -Infinity;

const takesReviews = (value) => value.matches("[data-key], .claim");
// A table's cell keeps its draft when a refresh gives it a new answer.
const placeOf = (value) => addressOf(value).replace(/\?answer=\d+&/, "?");
const versionOf = (value) => Math.max(value.dataset.version ?? 0, savedVersions.get(addressOf(value)) ?? 0);

async function showEvidence(value) {
  const html = await request(addressOf(value)).then((reply) => reply.text(), () => shownHtml ?? "The evidence could not be loaded.");
  if (value !== selected() || html === shownHtml || byId("evidence").contains(document.activeElement)) return;
  const edit = byId("edit")?.text;
  if (edit && edit.value !== edit.defaultValue) return; // What was typed there must stay.
  byId("evidence").innerHTML = shownHtml = html;
  showTimes();
}

function showForm(value) {
  const form = byId("review");
  if (!form) return;
  form.hidden = !takesReviews(value);
  const draft = drafts.get(placeOf(value)) ?? {};
  form.dataset.state = `${value.dataset.grounding} ${value.dataset.review ?? ""}`;
  // A correction's source stays in its box, so that fixing a typo does not lose it.
  const texts = { correction: "", note: "", source_url: value.dataset.sourceUrl ?? "", ...draft };
  for (const name of TYPED) if (form[name].value !== texts[name]) form[name].value = texts[name];
  form.querySelector(".errors").textContent = draft.error ?? "";
}

function draftOf(value) {
  if (!drafts.has(placeOf(value))) drafts.set(placeOf(value), {});
  return drafts.get(placeOf(value));
}

async function save(value, body) {
  const draft = draftOf(value);
  body.set("seen", JSON.stringify({ review: `#${draft.version ?? versionOf(value)}` }));
  try {
    const { errors, version } = await (await request(draft.address ?? addressOf(value), body, [200, 409])).json();
    delete draft.version;
    delete draft.address;
    draft.error = errors.join(" ");
    if (!errors.length) {
      savedVersions.set(addressOf(value), version);
      for (const name of TYPED) if (draft[name] === body.get(name)) delete draft[name];
    }
  } catch (error) {
    draft.error = `Not saved. ${error.message}`;
  }
  // The reviewer may have moved on, and must not miss a failure.
  if (draft.error && value !== selected()) goTo(value);
  if (value === selected()) showForm(value);
  if (draft.error && draft.correction) byId("review").correction.focus();
  htmx.trigger(document.body, "refresh");
}

export function goTo(value) {
  focusOn(value);
  setAddress(`#${value.id}`);
  selectValue(value);
  reveal(value);
}

let wanted = () => (document.querySelector("[data-checked]") ? "[data-open]" : ":not([data-review])");
let turnPage = () => false;

/** `turn` goes on to another page, and says whether there was one. */
export function reviewAcrossPages(selector, turn) {
  [wanted, turnPage] = [selector, turn];
}

function step(direction, among = SELECTABLE) {
  const values = [...document.querySelectorAll(among)].filter((value) => !value.closest("[data-filtered]"));
  if (direction < 0) values.reverse();
  const from = values.indexOf(selected()) + 1;
  const find = (listed) => listed.find((value) => value.matches(wanted()));
  const next = find(values.slice(from));
  if (next) return goTo(next);
  // Leaving the page must not cut off a review that is being saved.
  saving.then(() => turnPage(direction) || (find(values) && goTo(find(values))));
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  c: () => selected() && takesReviews(selected()) && byId("review")?.querySelector("[value=confirmed]").click(),
  w: () => selected() && byId("review")?.correction.focus(),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  // The c of a word that is typed outside any box is no command.
  const isInWord = event.timeStamp - strayKeyAt < 1000;
  if (key.length === 1 && (isInWord || !KEYS[key])) strayKeyAt = event.timeStamp;
  if (isInWord || !KEYS[key]) return;
  event.preventDefault();
  KEYS[key]();
});
document.addEventListener("click", (event) => {
  const sign = event.target.closest(`:is(${SELECTABLE}) .sign`);
  if (event.target.closest("#next-open")) step(1);
  if (event.target.closest("#next-claim")) step(1, ".claim");
  if (!sign) return;
  event.preventDefault();
  selectValue(sign.closest(SELECTABLE));
  document.querySelector("#inspector button").focus({ preventScroll: true });
  if (sign.closest(".claim")) reveal(sign.closest(".claim"));
});
document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "review") return;
  const draft = draftOf(selected());
  draft[target.name] = target.value;
  draft.version ??= versionOf(selected());
  draft.address ??= addressOf(selected());
});
document.addEventListener("submit", (event) => {
  if (event.target.id !== "review") return;
  event.preventDefault();
  const [value, body] = [selected(), new URLSearchParams(new FormData(event.target, event.submitter))];
  // The keys work again at once. Saves go in turn, so that each knows the version of the last.
  focusOn(value);
  saving = saving.then(() => save(value, body));
});

function show(value) {
  showForm(value);
  showEvidence(value);
}
document.addEventListener("selected", ({ target }) => {
  byId("evidence").innerHTML = "";
  shownHtml = undefined;
  show(target);
});
document.addEventListener("updated", () => selected() && show(selected()));
if (selected()) show(selected());
