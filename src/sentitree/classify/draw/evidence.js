// A row's text, with the phrases for and against its label marked by their weight.
(() => {
  const { add, addChip, colours, shortened, showTip } = sentitree;
  const MARKS_A_SIDE = 2; // and one more for each PHRASES_A_MARK phrases
  const PHRASES_A_MARK = 12;
  const FAINTEST = 0.25; // of the heaviest weight on the same side

  const signed = (weight) => `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`;

  // The whole text in pieces: its phrases, and the spaces between them. Only the heaviest phrases
  // have a `strength`, from 0 to 1, or most rows would be coloured from end to end.
  function piecesOf(row) {
    const characters = Array.from(row.spelled ?? row.text); // Python counts code points
    const pieces = [];
    let done = 0;
    const addPiece = (end, weight) => {
      if (end > done) pieces.push({ start: done, end, weight, text: characters.slice(done, end).join("") });
      done = Math.max(done, end);
    };
    for (const [start, end, weight] of row.weights) {
      addPiece(start);
      addPiece(end, weight);
    }
    addPiece(characters.length);
    const heaviest = pieces.filter((piece) => piece.weight).sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
    for (const sign of [1, -1]) {
      const side = heaviest.filter((piece) => Math.sign(piece.weight) === sign);
      for (const piece of side.slice(0, MARKS_A_SIDE + Math.floor(heaviest.length / PHRASES_A_MARK))) {
        if (piece.weight / side[0].weight >= FAINTEST) piece.strength = Math.abs(piece.weight / heaviest[0].weight);
      }
    }
    return pieces;
  }

  // An empty element for a piece. A mark has the colour of the class that the phrase speaks for.
  function addPhrase(parent, { weight, strength }, row, styles) {
    const phrase = add(parent, "span");
    if (strength) {
      phrase.className = weight > 0 ? "for" : "against";
      phrase.setAttribute("style", `${colours(styles[weight > 0 ? row.label : row.against])};--strength:${strength}`);
    }
    return phrase;
  }

  // The characters from `start` to `end`. A marked phrase ends in its weight, and any has a tooltip.
  function addWeighedText(parent, { start, end }, pieces, row, styles) {
    const [label, against] = [row.label, row.against].map((at) => shortened(styles[at].title, 40));
    for (const piece of pieces.filter((each) => each.start < end && each.end > start)) {
      const phrase = addPhrase(parent, piece, row, styles);
      phrase.append(Array.from(piece.text).slice(Math.max(0, start - piece.start), end - piece.start).join(""));
      if (piece.weight === undefined) continue;
      phrase.classList.add("phrase");
      if (piece.end <= end) phrase.dataset.weight = signed(piece.weight);
      const remark = `${signed(piece.weight)} for “${label}” against “${against}”`;
      phrase.onpointerover = () => showTip(phrase, { phrase: piece.text, remark });
    }
  }

  // What the marks mean, and the phrases that decided.
  function addReasons(parent, row, { bias, deciding }, styles) {
    const key = add(parent, "div", { class: "key" });
    for (const [weight, words, at] of [[1, "+ speaks for", row.label], [-1, "− against it, for", row.against]]) {
      const entry = add(key, "span");
      addPhrase(entry, { weight, strength: 0.5 }, row, styles).append(words);
      entry.append(" ");
      addChip(entry, styles[at]);
    }
    const start = bias ? ` The model starts at ${signed(bias)}.` : "";
    add(key, "span", { class: "quiet" }, `Weights are log-odds.${start}`);
    if (!deciding.length) return;
    const line = add(parent, "div", { class: "deciding" }, "Decided by");
    for (const phrase of deciding) {
      line.append(" ");
      add(add(line, "q"), "bdi", {}, phrase);
    }
  }

  Object.assign(sentitree, { addPhrase, addReasons, addWeighedText, piecesOf });
})();
