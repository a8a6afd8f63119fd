// A table's page. Its cells are selected and reviewed as a run's values are.
import "./arrows.js";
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
