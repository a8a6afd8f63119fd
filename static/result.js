// Reading a result. Without this, footnotes, sources and field links are ordinary links.
import "./footnotes.js";
import "./arrows.js";
import "./contents.js";
import "./quote.js";
import "./sort.js";

addEventListener("beforeprint", () => document.getElementById("whole-question")?.setAttribute("open", ""));
