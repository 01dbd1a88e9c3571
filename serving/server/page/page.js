// Texts and class names reach the page only as text nodes, never as markup.

const PAUSE_MS = 150;
// An earlier text's answer stays this long, faded, so that the page does not blink at each key.
const STALE_MS = 700;
const ROWS_SHOWN = 6;
const byId = (id) => document.getElementById(id);
const input = byId("text");
let pause;
let stale;
let asking;

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const signed = (share) => (share < 0 ? "−" : "+") + percent(Math.abs(share));
const side = (share) => (share < 0 ? "against" : "for");

function element(tag, className, text, strength) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  if (strength !== undefined) made.style.setProperty("--strength", strength);
  return made;
}

function named(name) {
  const made = element("bdi", "name", "");
  // Lets a long name break after an underscore, rather than inside a word.
  made.append(...name.split(/(?<=_)/).flatMap((part) => [part, document.createElement("wbr")]));
  return made;
}

function bar(name, size, tint, figure) {
  return [named(name), element("span", `bar ${tint}`, "", size), element("span", "figure", figure)];
}

function marked(text, words, largest) {
  // The offsets count code points, where a string's indices count UTF-16 units.
  const points = [...text];
  const parts = [];
  let end = 0;
  for (const { word, start, share, known } of words) {
    const unknown = known === false;
    const mark = element("mark", unknown ? "unknown" : side(share), word, Math.abs(share) / largest);
    mark.title = unknown ? "The model does not know this word" : signed(share);
    parts.push(points.slice(end, start).join(""), mark);
    end = start + [...word].length;
  }
  return [...parts, points.slice(end).join("")];
}

// One label is shown as a list of one, whose words need no title.
function showOneLabel({ label, words, ...answer }) {
  show({ ...answer, heading: "Class", labels: [label], reasons: [{ words }], scope: "" });
}

function showSeveralLabels(answer) {
  const title = ({ label, given }) => (given ? label : `${label}: the likeliest, but not given`);
  const reasons = answer.reasons.map((reason) => ({ ...reason, title: title(reason) }));
  show({ ...answer, heading: "Classes", reasons, scope: " in the whole answer" });
}

function show({ text, heading, labels, confidence, scope, sure, classes, probabilities, reasons, version }) {
  byId("version").textContent = `model version ${version}`;
  byId("heading").textContent = heading;
  byId("label").replaceChildren(...(labels.length ? labels.map(named) : ["No class applies"]));
  byId("confidence").textContent = `${percent(confidence)} confidence${scope}`;
  byId("not-sure").hidden = sure !== false; // Older models do not say.
  showClasses(classes.map((name, place) => ({ name, score: probabilities[place], given: labels.includes(name) })));
  byId("reasons").replaceChildren(...reasons.map((reason) => wordsBehind(text, reason)));
  byId("unknown-words").hidden = !reasons[0].words.some(({ known }) => known === false);
}

function showClasses(classes) {
  // A class with a low threshold may be given, and yet not be among the likeliest.
  const shown = classes
    .sort((one, other) => other.score - one.score)
    .filter(({ given }, rank) => given || rank < ROWS_SHOWN);
  byId("classes").replaceChildren(
    ...shown.flatMap(({ name, score, given }) => bar(name, score, given ? "for" : "", percent(score))),
  );
  const which = shown.length > ROWS_SHOWN ? `, and ${shown.length - ROWS_SHOWN} more that the model gave` : "";
  byId("more-classes").textContent = `The ${ROWS_SHOWN} likeliest of ${classes.length} classes${which}.`;
  byId("more-classes").hidden = shown.length === classes.length;
}

function wordsBehind(text, { title, words }) {
  const part = byId("reason").content.cloneNode(true);
  const strongest = words
    .filter(({ share }) => Math.abs(share) >= 0.0005)
    .sort((one, other) => Math.abs(other.share) - Math.abs(one.share))
    .slice(0, ROWS_SHOWN);
  const largest = Math.abs(strongest[0]?.share ?? 1);
  Object.assign(part.querySelector("h3"), { textContent: title, hidden: !title });
  part.querySelector(".marked").append(...marked(text, words, largest));
  part.querySelector(".words").append(
    ...strongest.flatMap(({ word, share }) => bar(word, Math.abs(share) / largest, side(share), signed(share))),
  );
  part.querySelector(".no-words").hidden = strongest.length > 0;
  return part;
}

function reveal(id) {
  clearTimeout(stale);
  stale = undefined;
  byId("result").ariaBusy = false;
  for (const part of ["answer", "error", "waiting"]) byId(part).hidden = part !== id;
}

function complain(message) {
  byId("error").textContent = message;
  reveal("error");
}

async function ask() {
  if (!input.value.trim()) return reveal(null);
  const { signal } = (asking = new AbortController());
  try {
    const body = JSON.stringify({ text: input.value });
    const response = await fetch("explain", { method: "POST", body, signal });
    const answer = await response.json();
    if (!response.ok) return complain(answer.error);
    (answer.labels ? showSeveralLabels : showOneLabel)(answer);
    reveal("answer");
  } catch {
    if (!signal.aborted) complain("The server does not answer. Is textmill serve still running?");
  }
}

function textChanged() {
  asking?.abort(); // A slow answer to an earlier text must not replace this one's.
  byId("result").ariaBusy = true;
  stale ??= setTimeout(() => reveal("waiting"), STALE_MS);
  clearTimeout(pause);
  pause = setTimeout(ask, PAUSE_MS);
}

input.addEventListener("input", textChanged);
// After Back or a reload, a browser puts the text back, and fires no input event.
addEventListener("pageshow", textChanged);
