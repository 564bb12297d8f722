// Draws a scored text: its sentences with their phrases coloured, and their trees.
(() => {
  const { add, direction, shortened, percent, showTip, hideTip } = sentitree;
  const PHRASE_WORDS = 6;
  const WORDS_DRAWN_UNASKED = 60;
  const WORDS_IN_A_WHOLE_TREE = 2000;
  const LONGEST_LEGEND = 12;
  const [GAP, LEVEL, RADIUS] = [10, 26, 11]; // pixels
  const WORD_FONT = "14px system-ui, sans-serif"; // as in trees.css
  const HAS_A_WORD = /[\p{L}\p{N}]/u;
  const STOP = /^(\.|[.!?]*[!?\u061f。！？।])$/;
  let nextId = 0;

  // From `tree_data` in html.py. A node's subtree is the stretch of `nodes` that ends at it.
  function readTree(data, text, styles) {
    const characters = Array.from(data.text ?? text); // Python counts code points
    let position = 0;
    const edges = data.steps.map((step) => (position += step));
    const kept = data.likeliest.length / data.shape.length;
    const nodes = [];
    const open = [];
    let words = 0;
    for (const kind of data.shape) {
      const node = { index: nodes.length, style: styles[data.likeliest[nodes.length * kept]] };
      if (kind === "w") {
        Object.assign(node, { first: words, last: words++, height: 0 });
      } else {
        const [left, right] = open.splice(-2);
        const height = 1 + Math.max(left.height, right.height);
        Object.assign(node, { left, right, first: left.first, last: right.last, height });
        left.parent = right.parent = node;
      }
      Object.assign(node, { start: edges[2 * node.first], end: edges[2 * node.last + 1] });
      node.words = node.last - node.first + 1;
      node.share = data.thousandths[node.index * kept] / 1000;
      nodes.push(node);
      open.push(node);
    }
    const slice = (start, end) => characters.slice(start, end).join("");
    return {
      root: open[0],
      slice,
      word: (index) => slice(edges[2 * index], edges[2 * index + 1]),
      phrase: (node) => slice(node.start, node.end),
      under: (node) => nodes.slice(node.index - 2 * node.words + 2, node.index + 1),
      shares(node) {
        const places = Array.from({ length: kept }, (_, rank) => node.index * kept + rank);
        if (kept === styles.length) places.sort((a, b) => data.likeliest[a] - data.likeliest[b]);
        return places.map((at) => [styles[data.likeliest[at]], data.thousandths[at] / 1000]);
      },
    };
  }

  // The largest phrases under `top` that need no splitting, in reading order.
  function cut(top, needsSplitting) {
    const pieces = [];
    for (const pending = [top]; pending.length; ) {
      const node = pending.pop();
      if (node.left && needsSplitting(node)) pending.push(node.right, node.left);
      else pieces.push(node);
    }
    return pieces;
  }

  // Sentences are joined at the top of a tree: after a stop, and any quotes or emoji behind it.
  function joinsSentences(tree, { left, right }) {
    let next = right.first;
    while (next <= right.last && !HAS_A_WORD.test(tree.word(next))) next++;
    if (next > right.last) return false;
    let hasStop = false;
    for (let at = left.last; at >= left.first; at--) {
      if (HAS_A_WORD.test(tree.word(at))) return hasStop;
      hasStop ||= STOP.test(tree.word(at));
    }
    return false;
  }

  // The largest short phrases. A longer one stays whole if none of its parts leans its way,
  // so that "not at all what I would call good" is not shown by its "good".
  function phrasesToColour(tree, sentence) {
    const leanings = new Map();
    const split = new Set();
    for (const node of tree.under(sentence)) {
      const own = node.style.side ?? node.style;
      const parts = node.words > PHRASE_WORDS && new Set([...leanings.get(node.left), ...leanings.get(node.right)]);
      if (parts && (own === 0 || parts.has(own))) split.add(node);
      leanings.set(node, split.has(node) ? parts : [own]);
    }
    return cut(sentence, (node) => split.has(node));
  }

  const colours = (style) => `--colour:${style.colour};--on-colour:${style.ink}`;
  const tipOf = (tree, node) => ({ phrase: tree.phrase(node), shares: tree.shares(node) });

  function addChip(parent, style) {
    const chip = add(parent, "span", { class: "sentitree-chip", style: colours(style) });
    if (style.title.split(" ")[0] !== style.mark) add(chip, "b", {}, `${style.mark}\u00a0`);
    add(chip, "bdi", {}, shortened(style.title, 60));
  }

  function addColouredText(line, sentence, tree) {
    let done = sentence.start;
    for (const node of phrasesToColour(tree, sentence)) {
      line.append(tree.slice(done, node.start));
      const text = tree.slice(Math.max(done, node.start), node.end);
      const phrase = add(line, "span", { class: "phrase" }, text);
      if (node.style.side !== 0 && /[^\p{P}\s]/u.test(text)) {
        phrase.classList.add("coloured");
        phrase.setAttribute("style", colours(node.style));
        phrase.dataset.mark = node.style.mark;
      }
      phrase.onpointerover = () => showTip(phrase, tipOf(tree, node));
      done = node.end;
    }
  }

  // The leaves from left to right. A run of words against the text's direction keeps its own, so
  // that English in an Arabic row stays readable. Digits and marks inside such a run belong to it.
  function drawnOrder(tree, leaves, base) {
    const order = [];
    let run = null; // where the current one starts and ends in `order`
    const endRun = () => {
      if (run) order.splice(run.start, 0, ...order.splice(run.start, run.end - run.start).reverse());
      run = null;
    };
    for (const leaf of leaves) {
      const way = direction(tree.phrase(leaf), null);
      if (way === base) endRun();
      else if (way) run = { start: run?.start ?? order.length, end: order.length + 1 };
      order.push(leaf);
    }
    endRun();
    return base === "rtl" ? order.reverse() : order;
  }

  // Each node's place and its children from left to right, and the width of them all.
  function layOut(tree, top, base) {
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = WORD_FONT;
    const nodes = tree.under(top);
    const places = new Map(nodes.map((node) => [node, { y: RADIUS + 4 + (top.height - node.height) * LEVEL }]));
    let width = 0;
    for (const leaf of drawnOrder(tree, nodes.filter((node) => !node.left), base)) {
      const room = Math.max(ruler.measureText(tree.phrase(leaf)).width, 2 * RADIUS) + GAP;
      places.get(leaf).x = Math.round(width + room / 2);
      width += room;
    }
    for (const [{ left, right }, place] of places) {
      if (!left) continue;
      place.x = Math.round((places.get(left).x + places.get(right).x) / 2);
      place.children = places.get(left).x < places.get(right).x ? [left, right] : [right, left];
    }
    return [places, Math.ceil(width)];
  }

  function addDrawing(parent, tree, top) {
    const base = direction(tree.phrase(top));
    const [places, width] = layOut(tree, top, base);
    const baseline = top.height * LEVEL + 2 * RADIUS + 22;
    const frame = add(parent, "div", { class: "frame" });
    const hint = add(frame, "div", { class: "scroll-hint", hidden: "" }, "↔ Scroll sideways for the whole tree");
    const drawing = add(frame, "div", {
      class: "drawing",
      dir: base,
      tabindex: 0,
      role: "application",
      "aria-label": `Tree of “${shortened(tree.phrase(top), 80)}”. Arrow keys move between phrases.`,
    });
    const svg = add(drawing, "svg", { width, height: baseline + 8, role: "presentation" });
    const branches = add(svg, "path");
    const path = [];
    const words = [];
    for (const [node, place] of places) {
      const { x, y } = place;
      if (node.left) {
        const [left, right] = [places.get(node.left), places.get(node.right)];
        path.push(`M${left.x} ${left.y}V${y}H${right.x}V${right.y}`);
      } else {
        words.push(add(svg, "text", { class: "word", x, y: baseline }, tree.phrase(node)));
      }
      place.dot = add(svg, "g", { class: "node" });
      add(place.dot, "circle", { cx: x, cy: y, r: RADIUS, fill: node.style.colour });
      add(place.dot, "text", { x, y: y + 4, fill: node.style.ink }, node.style.mark);
      place.dot.onpointerover = () => point(node, false);
    }
    branches.setAttribute("d", path.join(""));
    const showHint = () => (hint.hidden = drawing.scrollWidth <= drawing.clientWidth);
    showHint();
    new ResizeObserver(showHint).observe(drawing);

    function point(node, byKeyboard) {
      const own = words.slice(node.first - top.first, node.last - top.first + 1);
      showTip(places.get(node).dot, tipOf(tree, node), own, byKeyboard);
    }

    // The tree is one tab stop. Down goes to a node's first child, sideways to the next phrase.
    let current = top;
    function moveTo(node) {
      const { dot } = places.get((current = node));
      dot.id ||= `sentitree-node-${nextId++}`;
      dot.setAttribute("role", "img");
      dot.setAttribute("aria-label", `${shortened(tree.phrase(node))}: ${node.style.title}, ${percent(node.share)}`);
      drawing.setAttribute("aria-activedescendant", dot.id);
      dot.scrollIntoView({ block: "nearest", inline: "nearest" });
      point(node, true);
    }
    function beside(side) {
      let node = current;
      const sibling = () => places.get(node.parent).children[side];
      while (node !== top && sibling() === node) node = node.parent;
      return node === top ? current : sibling();
    }
    const moves = {
      ArrowUp: () => (current === top ? top : current.parent),
      ArrowDown: () => current.left ?? current,
      ArrowLeft: () => beside(0),
      ArrowRight: () => beside(1),
      Home: () => top,
    };
    drawing.onfocus = () => drawing.matches(":focus-visible") && moveTo(current);
    drawing.onkeydown = (event) => {
      if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      moveTo(moves[event.key]());
    };
    return frame;
  }

  function addTreeButton(parent, name, tree, top) {
    const button = add(parent, "button", { type: "button", "aria-expanded": false }, name);
    let drawing = null;
    button.onclick = () => {
      hideTip();
      drawing?.remove();
      drawing = drawing ? null : addDrawing(parent, tree, top);
      button.setAttribute("aria-expanded", drawing !== null);
    };
  }

  // Fills a `.sentitree` figure that is already in the page. `addText` writes a sentence.
  function drawFigure(figure, data, text, styles, addText = addColouredText) {
    const tree = readTree(data, text, styles);
    const scored = new Set(data.sentences); // where the model read them one by one
    const sentences = cut(tree.root, (node) => (scored.size ? !scored.has(node.index) : joinsSentences(tree, node)));
    const isShort = sentences.length === 1 && tree.root.words <= WORDS_DRAWN_UNASKED;
    figure.replaceChildren();
    for (const sentence of sentences) {
      const line = add(figure, "div", { class: "sentence" });
      const verdict = add(line, "div");
      addChip(verdict, sentence.style);
      verdict.append(` ${percent(sentence.share)}`);
      addText(add(line, "p", { dir: direction(tree.phrase(sentence)) }), sentence, tree);
      if (isShort) addDrawing(line, tree, sentence);
      else addTreeButton(line, "Tree", tree, sentence);
    }
    if (sentences.length > 1 && tree.root.words <= WORDS_IN_A_WHOLE_TREE) {
      addTreeButton(add(figure, "div"), "Tree of the whole text", tree, tree.root);
    }
    const used = new Set(tree.under(tree.root).map((node) => node.style));
    const legend = add(figure, "div", { class: "legend" });
    for (const style of styles) {
      if (styles.length <= LONGEST_LEGEND || used.has(style)) addChip(legend, style);
    }
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const figure of document.querySelectorAll(".sentitree[data-tree]")) {
      drawFigure(figure, JSON.parse(figure.dataset.tree), "", JSON.parse(figure.dataset.classes));
    }
  });
  Object.assign(sentitree, { addChip, colours, drawFigure });
})();
