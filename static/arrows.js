// Arrow keys move between the cells of a grid, and an open panel follows.
import { selected } from "./selection.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

document.addEventListener("keydown", (event) => {
  const cell = event.target.closest(".sheet td");
  if (!cell || !MOVES[event.key] || event.altKey || event.metaKey || event.ctrlKey || event.shiftKey) return;
  const [down, right] = MOVES[event.key];
  const rows = [...cell.parentNode.parentNode.rows].filter((row) => row.checkVisibility());
  const text = rows[rows.indexOf(cell.parentNode) + down]?.cells[cell.cellIndex + right]?.querySelector(".text");
  event.preventDefault();
  if (!text) return;
  text.focus({ preventScroll: true });
  text.closest("td").scrollIntoView({ block: "nearest", inline: "nearest" });
  if (selected()) text.click();
});
