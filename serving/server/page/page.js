// Texts and class names reach the page only as text nodes, never as markup.

const PAUSE_MS = 150;
const ROWS_SHOWN = 6;
const byId = (id) => document.getElementById(id);
const input = byId("text");
let timer;
let asking;

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const signed = (share) => (share < 0 ? "−" : "+") + percent(Math.abs(share));
const side = (share) => (share < 0 ? "against" : "for");

function element(tag, className, text, strength) {
  const made = Object.assign(document.createElement(tag), { className, textContent: text });
  if (strength !== undefined) made.style.setProperty("--strength", strength);
  return made;
}

function bar(name, size, tint, figure) {
  return [
    element("bdi", "name", name),
    element("span", `bar ${tint}`, "", size),
    element("span", "figure", figure),
  ];
}

function marked(text, words, largest) {
  // The offsets count code points, where a string's indices count UTF-16 units.
  const points = [...text];
  const parts = [];
  let end = 0;
  for (const { word, start, share } of words) {
    const mark = element("mark", side(share), word, Math.abs(share) / largest);
    mark.title = signed(share);
    parts.push(points.slice(end, start).join(""), mark);
    end = start + [...word].length;
  }
  return [...parts, points.slice(end).join("")];
}

function show({ text, label, confidence, classes, probabilities, words, version }) {
  byId("version").textContent = `model version ${version}`;
  byId("label").textContent = label;
  byId("confidence").textContent = `${percent(confidence)} confidence`;
  const likeliest = classes
    .map((name, place) => ({ name, score: probabilities[place] }))
    .sort((one, other) => other.score - one.score)
    .slice(0, ROWS_SHOWN);
  byId("classes").replaceChildren(
    ...likeliest.flatMap(({ name, score }) => bar(name, score, name === label ? "for" : "", percent(score))),
  );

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
}

function reveal(id) {
  for (const part of ["answer", "error"]) byId(part).hidden = part !== id;
}

function complain(message) {
  byId("error").textContent = message;
  reveal("error");
}

async function ask() {
  asking?.abort(); // A slow answer to an earlier text must not replace this one's.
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

input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(ask, PAUSE_MS);
});
ask(); // A browser restores the text on reload.
