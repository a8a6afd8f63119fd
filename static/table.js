// A table's page. Its cells are selected and reviewed as a run's values are.
import "./arrows.js";
import "./quote.js";
import { goTo, reviewAcrossPages } from "./review.js";

const table = document.getElementById("table");
const WANTED = () => (Number(table.dataset.openRows) ? "[data-open]" : "[data-key]:not([data-review])");

reviewAcrossPages(WANTED, (direction) => {
  if (!document.getElementById("pager")) return false;
  const rows = [...document.querySelectorAll("#rows > tr")];
  const after = (direction > 0 ? rows.at(-1) : rows[0]).id.replace("row-", "");
  const turn = document.querySelector(`#pager [rel=${direction > 0 ? "next" : "prev"}]`);
  if (Number(table.dataset.openRows)) location.assign(`${table.dataset.next}&after=${after}${direction < 0 ? "&back" : ""}`);
  else if (turn) location.assign(`${turn.href}#${direction > 0 ? "first" : "last"}`);
  return Boolean(Number(table.dataset.openRows) || turn);
});

function arrive() {
  const [, end, row] = location.hash.match(/^#(first|last)(?:-(\d+))?$/) ?? [];
  const values = [...document.querySelectorAll(`${row ? `#row-${row}` : "#rows"} ${WANTED()}`)];
  if (end && values.length) goTo(values.at(end === "first" ? 0 : -1));
}
arrive();
addEventListener("hashchange", arrive);

// The panel narrows the grid, which must not hide the cell that opened it.
document.addEventListener("selected", ({ target }) => target.closest("td").scrollIntoView({ block: "nearest", inline: "nearest" }));

// What was just asked is often in the last column or row, so the grid goes there once.
let awaitsWork = new URLSearchParams(location.search).has("batch") && !location.hash.startsWith("#cell");
function showWork() {
  const badge = awaitsWork && document.querySelector("#rows :is([data-status=queued], [data-status=pending], [data-status=running])");
  if (!badge) return;
  awaitsWork = false;
  badge.closest("td").scrollIntoView({ block: "nearest", inline: "center" });
}
showWork();
document.addEventListener("updated", showWork);
for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => (awaitsWork = false), { passive: true });
