// Finding an item or a direction by its words, whatever their case, accents, separators and leading zeros.
const wordsOf = (name) =>
  (name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/\p{L}+|\d+/gu) ?? []).map((word) => word.replace(/^0+(?=\d)/, ""));

const findable = [
  ...chosenSpace.directions.map(({ name }) => ({ name, isDirection: true })),
  ...data.items.map((name) => ({ name, isDirection: false })),
].map((entry) => ({ ...entry, words: wordsOf(entry.name) }));

// The best first. A direction wins only by its whole name, as the start of a word more often means an item.
function matchesOf(typed) {
  const words = wordsOf(typed);
  const begins = (own, word) => (/^\d/.test(word) ? own === word : own.startsWith(word));
  const tests = [
    (entry) => entry.name === typed,
    (entry) => words.length && entry.words.join(" ") === words.join(" "),
    (entry) => words.length && !entry.isDirection && words.every((word) => entry.words.includes(word)),
    (entry) => words.length && !entry.isDirection && words.every((word) => entry.words.some((own) => begins(own, word))),
    (entry) => entry.name.toLowerCase().includes(typed.toLowerCase()),
    (entry) => words.length && entry.words.join("").includes(words.join("")),
  ];
  return findable
    .map((entry) => ({ ...entry, rank: tests.findIndex((test) => test(entry)) }))
    .filter(({ rank }) => rank >= 0)
    .sort((one, other) => one.rank - other.rank || one.name.length - other.name.length);
}

// What to change in a view, so that it shows a match.
function showing({ name, isDirection }, view) {
  if (!isDirection) return { item: name };
  const key = `along-${name}`;
  const space = spaceOf(view).directions.length ? view.space : data.first;
  return { ...CAMERA, space, x: key, y: view.y === key ? "" : view.y, colour: data.fromTexts ? key : `by-${name}`, item: "" };
}
