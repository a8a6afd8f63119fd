// HTMX asks for the page again, and the reply is worked into each [data-live] region in place.
// Nodes that did not change are left alone, and with them scroll, focus, selection and what is open.

// What the reader, not the server, decides.
const READER_STATE = new Set(["open", "aria-sort", "data-sorted", "data-filtered", "data-lit", "tabindex"]);

const canHover = matchMedia("(hover: hover)"); // A touch leaves :hover behind.

function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.hasAttribute("data-fixed")) return;
  if (node.tagName === "TIME" && node.dateTime === fresh.dateTime) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READER_STATE.has(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const isInUse = (canHover.matches && node.matches("[data-steady]:hover")) || node.matches("[data-steady]:has([data-lit])");
  if (isInUse && node.children.length) morphRows(node, fresh);
  else morphChildren(node, fresh);
}

// Under the pointer or a selection, rows change where they stand, and new ones only join the end.
// They take their places once the reader has left.
function morphRows(list, fresh) {
  const wanted = new Map([...fresh.children].map((row) => [row.id, row]));
  for (const row of list.children) if (wanted.has(row.id)) morph(row, wanted.get(row.id));
  const last = wanted.get(list.lastElementChild.id);
  while (last?.nextElementSibling && !document.getElementById(last.nextElementSibling.id)) list.append(last.nextElementSibling);
  list.onmouseleave = catchUp;
}

function catchUp() {
  const list = document.querySelector("[data-steady]");
  if (!list?.onmouseleave) return;
  list.onmouseleave = null;
  document.getElementById("refresher").dataset.seen = "";
  htmx.trigger(document.body, "refresh");
}
document.addEventListener("released", catchUp);

function morphChildren(parent, fresh) {
  // White space between elements is skipped, so that it cannot put the two lists out of step.
  const matters = (node) => node.nodeType !== Node.TEXT_NODE || !/^\s*\n\s*$/.test(node.nodeValue);
  const kind = (node) => `${node.nodeName}#${node.id ?? ""}`;
  const spare = Map.groupBy([...parent.childNodes].filter(matters), kind);
  const pairs = [...fresh.childNodes]
    .filter(matters)
    .map((wanted) => [spare.get(kind(wanted))?.shift(), wanted]);
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [node, wanted] of pairs) {
    while (next && !matters(next)) next = next.nextSibling;
    if (node) morph(node, wanted);
    if (node && parent.hasAttribute("data-sorted")) continue;
    if (node && node === next) next = next.nextSibling;
    else parent.insertBefore(node ?? wanted, next);
  }
}

function update(html) {
  // A button that has done its work goes away, and focus then moves to what it belonged to.
  const fallback = document.activeElement.closest("[data-run], .actions")?.querySelector("a, #copy, summary");
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const region = document.getElementById(fresh.id);
    if (!region) continue;
    morph(region, fresh);
    htmx.process(region);
  }
  if (document.activeElement === document.body) fallback?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("updated"));
}

// A hidden tab rests, but for a rare look at its notifications: its title is where they are seen.
const HIDDEN_POLL_MS = 30_000;
let polledAt = Date.now();

function showUnread() {
  const count = Number(document.getElementById("bell").dataset.unread);
  document.title = (count ? `(${count}) ` : "") + TITLE;
}
const TITLE = document.title;
showUnread();
document.addEventListener("updated", showUnread);

document.addEventListener("htmx:configRequest", (event) => {
  const { id, dataset: { seen } } = event.detail.elt;
  if (seen === undefined) return;
  const mayPoll = id === "trouble" && Date.now() - polledAt > HIDDEN_POLL_MS;
  if (document.hidden && !mayPoll) return event.preventDefault();
  if (id === "trouble") polledAt = Date.now();
  event.detail.headers["X-Seen"] = seen;
});

// An expired login leaves for the sign-in page, unless that would throw away what was typed.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const typedIn = document.querySelectorAll("main [data-draft] :is(textarea, input[type=text], input:not([type])), #review input:not([type])");
  const isWriting = [...typedIn].some(({ value, name }) => value.trim() && name !== "list_name");
  const isSignedOut = Boolean(event.detail.xhr.getResponseHeader("HX-Redirect"));
  document.getElementById("signed-out").hidden = !(isWriting && isSignedOut);
  if (isWriting && isSignedOut) event.preventDefault();
});

document.addEventListener("htmx:afterRequest", ({ detail: { xhr, elt } }) => {
  if (elt.dataset.seen === undefined) return;
  document.getElementById("offline").hidden = xhr.status > 0 && xhr.status < 500;
  if (xhr.status === 200) update(xhr.responseText);
});

document.addEventListener("visibilitychange", () => htmx.trigger(document.body, "refresh"));
