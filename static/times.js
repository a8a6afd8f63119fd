// Relative times with the reader's local time on hover, and the clock of a run under way.

const relative = new Intl.RelativeTimeFormat("en", { style: "short", numeric: "auto" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const day = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const UNITS = { day: 86400, hour: 3600, minute: 60 };

function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function ago(moment) {
  const seconds = (moment - Date.now()) / 1000;
  if (Math.abs(seconds) > 30 * UNITS.day) return day.format(moment);
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  // Our clock and the server's may differ by a little.
  if (!unit) return seconds > 10 ? "in under a minute" : "just now";
  return relative.format(Math.round(seconds / UNITS[unit]), unit).replace(".", "");
}

export function showTimes(say = ago) {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const moment = new Date(time.dateTime);
    time.title = exact.format(moment);
    // The steps of one run lie seconds apart, so "just now" four times would say nothing.
    write(time, time.closest(".timeline") ? clock.format(moment) : say(moment));
  }
}

// Counted on from the server's figure, so the reader's clock may be wrong.
let counted = { from: null, at: 0 };

function showElapsed() {
  const node = document.querySelector("[data-elapsed]");
  if (!node) return;
  if (counted.from !== node.dataset.elapsed) counted = { from: node.dataset.elapsed, at: Date.now() };
  const seconds = Math.max(0, Math.round(Number(counted.from) + (Date.now() - counted.at) / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) write(node, `${Math.floor(minutes / 60)} h ${minutes % 60} min`);
  else write(node, minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`);
}

showTimes();
showElapsed();
setInterval(showTimes, 20_000);
setInterval(showElapsed, 500);
document.addEventListener("updated", () => showTimes());
addEventListener("beforeprint", () => showTimes((moment) => exact.format(moment)));
addEventListener("afterprint", () => showTimes());
