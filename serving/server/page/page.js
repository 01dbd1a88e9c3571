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

// Lets a long name break after an underscore, rather than inside a word.
const wrappable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, document.createElement("wbr")]);

function bar(name, size, tint, figure) {
  const named = element("bdi", "name", "");
  named.append(...wrappable(name));
  return [
    named,
    element("span", `bar ${tint}`, "", size),
    element("span", "figure", figure),
  ];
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

function show({ text, label, confidence, sure, classes, probabilities, words, version }) {
  byId("version").textContent = `model version ${version}`;
  byId("label").replaceChildren(...wrappable(label));
  byId("confidence").textContent = `${percent(confidence)} confidence`;
  byId("not-sure").hidden = sure !== false; // Older models do not say.
  const likeliest = classes
    .map((name, place) => ({ name, score: probabilities[place] }))
    .sort((one, other) => other.score - one.score)
    .slice(0, ROWS_SHOWN);
  byId("classes").replaceChildren(
    ...likeliest.flatMap(({ name, score }) => bar(name, score, name === label ? "for" : "", percent(score))),
  );
  byId("more-classes").textContent = `The ${ROWS_SHOWN} likeliest of ${classes.length} classes.`;
  byId("more-classes").hidden = classes.length <= ROWS_SHOWN;

  const strongest = words
    .filter(({ share }) => Math.abs(share) >= 0.0005)
    .sort((one, other) => Math.abs(other.share) - Math.abs(one.share))
    .slice(0, ROWS_SHOWN);
  const largest = Math.abs(strongest[0]?.share ?? 1);
  byId("marked").replaceChildren(...marked(text, words, largest));
  byId("words").replaceChildren(
    ...strongest.flatMap(({ word, share }) => bar(word, Math.abs(share) / largest, side(share), signed(share))),
  );
  byId("no-words").hidden = strongest.length > 0;
  byId("unknown-words").hidden = !words.some(({ known }) => known === false);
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
    show(answer);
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
