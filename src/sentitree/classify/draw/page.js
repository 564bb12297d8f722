// The page of predictions: counts, and a table that holds one page of rows at a time.
document.addEventListener("DOMContentLoaded", () => {
  const { add, addChip, direction, drawFigure, hideTip, percent, shortened } = sentitree;
  const { addPhrase, addReasons, addWeighedText, piecesOf } = sentitree;
  const ROWS_ON_A_PAGE = 50;
  const CHARACTERS_SHOWN = 240;
  const CLASSES_ALWAYS_LISTED = 12;
  const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
  const QUOTE = /["“”„«»]/g;
  const APOSTROPHE = /['‘’]/g;
  const FAINTEST_SHARE = 0.005;
  const LETTER = "[\\p{L}\\p{N}\\p{M}]";
  const $ = (selector) => document.querySelector(selector);
  const number = (count) => count.toLocaleString("en");
  const rowCount = (count) => `${number(count)} ${count === 1 ? "row" : "rows"}`;

  // As PredictionsPage in page.py writes them. A block's trees follow it, compressed.
  const styles = JSON.parse($("main").dataset.classes);
  const NO_LABEL = styles.length;
  const rows = [...document.querySelectorAll("script.rows")].flatMap((block) =>
    JSON.parse(block.textContent).map((row, at) => Object.assign(row, { block, at })));
  rows.forEach((row, index) => {
    row.index = index;
    [row.label, row.confidence] = row.shares?.[0] ?? [NO_LABEL, -1];
  });

  async function treeOf({ block, at }) {
    const bytes = Uint8Array.from(atob(block.nextElementSibling.textContent), (c) => c.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return (await new Response(unpacked).json())[at];
  }

  // What can be chosen: each class, every row, and each side that has several classes.
  const labels = [...styles.keys(), NO_LABEL];
  const everything = { name: "All rows", labels };
  const sides = [["All negative", -1], ["All positive", 1]]
    .map(([name, side]) => ({ name, labels: labels.filter((at) => styles[at]?.side === side), isSide: true }))
    .filter((side) => side.labels.length > 1);
  const inUse = new Set(rows.map((row) => row.label));
  const classes = labels
    .filter((at) => inUse.has(at) || (at !== NO_LABEL && styles.length <= CLASSES_ALWAYS_LISTED))
    .map((at) => ({ name: styles[at]?.title ?? "no label", labels: [at], style: styles[at] }));

  const view = { choice: everything, sortKey: null, descending: false, page: 0, open: new Set() };
  const choices = [everything, ...sides, ...classes];
  let terms = [];
  let matching = rows; // the search
  let listed = rows; // the search and the choice, in order
  const confidenceOf = (row) => (view.choice.isSide ? row.ofSide : row.confidence);

  // A row needs every term. Quotes hold several words together, and OR or | joins alternatives.
  function searchTerms(wholeWords) {
    const typed = $("#search").value.normalize().replace(QUOTE, '"');
    const parts = typed.match(/"[^"]+"|(?<![^\s|])‘[^‘]+?’(?![^\s|])|\||[^\s|]+/g) ?? [];
    const joins = (part) => part === "OR" || part === "|";
    const groups = [];
    parts.forEach((part, at) => {
      if (joins(part) && parts.length > 1) return;
      if (!groups.length || !joins(parts[at - 1])) groups.push([]);
      groups.at(-1).push(patternOf(part.replace(/^"(.+)"$|^‘(.+)’$/, "$1$2"), wholeWords));
    });
    return groups.map((patterns) => new RegExp(patterns.join("|"), "iu"));
  }

  // Straight and curly quotes find each other.
  function patternOf(term, wholeWords) {
    const needsEdge = (end) => wholeWords && new RegExp(LETTER, "u").test(end) && !UNSPACED.test(end);
    const characters = Array.from(term);
    const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(APOSTROPHE, APOSTROPHE.source).replace(QUOTE, QUOTE.source).replace(/\s+/g, "\\s+");
    const before = needsEdge(characters[0]) ? `(?<!${LETTER})` : "";
    return before + literal + (needsEdge(characters.at(-1)) ? `(?!${LETTER})` : "");
  }

  function rowsWith(all) {
    const holds = (row, term) => term.test((row.searched ??= `${row.id}\0${row.text}`.normalize()));
    return rows.filter((row) => all.every((term) => holds(row, term)));
  }

  function search(page = 0) {
    terms = searchTerms($("#whole").checked);
    matching = rowsWith(terms);
    list(page);
  }

  const collator = new Intl.Collator(undefined, { numeric: true });
  const orders = {
    id: (a, b) => collator.compare(a.id, b.id),
    text: (a, b) => collator.compare(a.text, b.text),
    label: (a, b) => a.label - b.label,
    confidence: (a, b) => confidenceOf(a) - confidenceOf(b),
  };

  function list(page = 0) {
    const chosen = new Set(view.choice.labels);
    listed = matching.filter((row) => chosen.has(row.label));
    if (view.sortKey) {
      const sign = view.descending ? -1 : 1;
      const lacksValue = (row) => row.label === NO_LABEL && ["label", "confidence"].includes(view.sortKey);
      const surestFirst = (a, b) => (view.sortKey === "label" ? orders.confidence(b, a) : 0);
      listed.sort((a, b) => lacksValue(a) - lacksValue(b) || sign * orders[view.sortKey](a, b) || surestFirst(a, b));
    }
    $("th[aria-sort]")?.removeAttribute("aria-sort");
    $(`th[data-key=${view.sortKey}]`)?.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    showCounts();
    $("#found").textContent = summary();
    showPage(page);
  }

  // The view is kept in the address, so that a reload or a bookmark brings it back.
  function saveView() {
    const values = {
      search: $("#search").value,
      whole: +$("#whole").checked,
      show: choices.indexOf(view.choice),
      sort: view.sortKey,
      descending: +view.descending,
      page: view.page,
      open: [...view.open].join("-"),
    };
    const saved = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
    try {
      history.replaceState(null, "", `#${saved}`);
    } catch {
      // A sandboxed frame has no address to keep it in.
    }
  }

  function restoreView() {
    const saved = new URLSearchParams(location.hash.slice(1));
    const count = (name) => Math.max(0, parseInt(saved.get(name), 10) || 0);
    $("#search").value = saved.get("search") ?? "";
    $("#whole").checked = saved.has("whole");
    view.choice = choices[count("show")] ?? everything;
    view.sortKey = Object.hasOwn(orders, saved.get("sort")) ? saved.get("sort") : null;
    view.descending = saved.has("descending");
    view.open = new Set(saved.get("open")?.split("-").map(Number));
    search(count("page"));
  }

  function summary() {
    const total = rowCount(rows.length);
    const words = [listed.length === rows.length ? `${total}.` : `${number(listed.length)} of ${total}.`];
    if (view.choice.isSide) {
      const names = view.choice.labels.map((at) => `“${styles[at].title}”`);
      words.push(`Confidence is the sum for ${new Intl.ListFormat("en").format(names)}.`);
    }
    const inside = $("#whole").checked ? rowsWith(searchTerms(false)).length : 0;
    if (inside > matching.length) words.push(`Without “Whole words”, the search finds ${rowCount(inside)}.`);
    if (listed.length) words.push("Solid marks speak for a row’s label, and dashed ones against it. Open a row for their weights.");
    return words.join(" ");
  }

  function showCounts() {
    const tally = labels.map(() => 0);
    for (const row of matching) tally[row.label]++;
    const most = Math.max(1, ...tally);
    for (const choice of choices) {
      const count = choice.labels.reduce((sum, at) => sum + tally[at], 0);
      choice.button.setAttribute("aria-pressed", choice === view.choice);
      choice.count.textContent = number(count);
      if (!choice.bar) continue;
      choice.bar.style.width = `${(100 * count) / most}%`;
      const share = Math.round((100 * count) / Math.max(1, matching.length));
      choice.share.textContent = count && !share ? "<1%" : `${share}%`;
    }
  }

  function addChoice(parent, choice) {
    choice.button = add(parent, "button");
    choice.button.onclick = () => {
      view.choice = view.choice === choice ? everything : choice;
      list();
    };
    return choice.button;
  }

  function addLabel(parent, style) {
    if (style) addChip(parent, style);
    else add(parent, "span", { class: "quiet" }, "no label");
  }

  // The start of a long text, or the part around what was searched for, which is marked.
  function addExcerpt(cell, pieces, row) {
    const texts = pieces.map((piece) => piece.text.normalize());
    const whole = texts.join("");
    const any = new RegExp(terms.map((term) => term.source).join("|"), "giu");
    const found = terms.length ? [...whole.matchAll(any)].map((each) => [each.index, each.index + each[0].length]) : [];
    let from = 0;
    if (whole.length > CHARACTERS_SHOWN && found[0]?.[0] > CHARACTERS_SHOWN / 2) {
      from = found[0][0] - 60;
      from += whole.slice(from).match(/^\S{0,20}\s|^[\udc00-\udfff]|/)[0].length;
      cell.append("…");
    }
    let to = from + CHARACTERS_SHOWN;
    if (/[\udc00-\udfff]/.test(whole.charAt(to))) to--;
    let position = 0;
    pieces.forEach((piece, at) => {
      let done = Math.max(position, from);
      const end = Math.min((position += texts[at].length), to);
      if (done >= end) return;
      const phrase = addPhrase(cell, piece, row, styles);
      for (const [first, last] of found) {
        if (last <= done || first >= end) continue;
        phrase.append(whole.slice(done, Math.max(done, first)));
        add(phrase, "mark", {}, whole.slice(Math.max(done, first), Math.min(last, end)));
        done = Math.min(last, end);
      }
      phrase.append(whole.slice(done, end));
    });
    if (to < whole.length) cell.append("…");
  }

  // A bar of the likeliest classes in their own order, and their figures from the largest down.
  function addShares(cell, row) {
    const bar = add(cell, "div", { class: "stack" });
    for (const [at, share] of [...row.shares].sort((a, b) => a[0] - b[0])) {
      add(bar, "span", { style: `width:${100 * share}%;background:${styles[at].colour}` });
    }
    for (const [at, share] of row.shares.filter(([, own], rank) => rank < 2 || own >= FAINTEST_SHARE)) {
      const entry = add(cell, "span", { class: "share" });
      add(entry, "bdi", {}, shortened(styles[at].title, 40));
      entry.append(`\u00a0${Math.round(100 * share)}%`);
      cell.append(" ");
    }
  }

  function addRow(row) {
    const line = add($("tbody"), "tr", { class: "row" });
    const [id, text, label, confidence, shares] = ["id", "text", "label", "confidence", "shares"]
      .map((name) => add(line, "td", { class: name }));
    text.dir = direction(row.text);
    const pieces = row.weights ? piecesOf(row) : [{ text: row.text }];
    addExcerpt(text, row.spelled ? [{ text: row.text }] : pieces, row);
    addLabel(label, styles[row.label]);
    const name = shortened(row.id, 60);
    if (row.label === NO_LABEL) return add(id, "bdi", {}, name);
    confidence.textContent = percent(confidenceOf(row));
    addShares(shares, row);
    const button = add(id, "button", { "aria-expanded": false, "aria-label": `Phrases of ${name}` });
    add(button, "bdi", {}, name);
    line.onclick = (event) => {
      if (!button.contains(event.target) && !getSelection().isCollapsed) return; // selecting text
      toggle();
      saveView();
    };
    if (view.open.has(row.index)) toggle();

    async function toggle() {
      hideTip();
      const isOpen = line.classList.toggle("open");
      button.setAttribute("aria-expanded", isOpen);
      view.open[isOpen ? "add" : "delete"](row.index);
      if (!isOpen) return line.nextElementSibling.remove();
      const detail = add($("tbody"), "tr", { class: "detail" });
      line.after(detail);
      const cell = add(detail, "td", { colspan: 5 });
      const data = await treeOf(row);
      addReasons(cell, row, data, styles);
      const addText = (parent, sentence) => addWeighedText(parent, sentence, pieces, row, styles);
      drawFigure(add(cell, "figure", { class: "sentitree" }), data, row.spelled ?? row.text, styles, addText);
      add(cell, "div", { class: "quiet" }, "Tap or point at a phrase for its weight, or at a dot for its probabilities.");
    }
  }

  function showPage(wanted) {
    const pages = Math.ceil(listed.length / ROWS_ON_A_PAGE);
    const page = (view.page = Math.max(0, Math.min(wanted, pages - 1)));
    const shown = listed.slice(page * ROWS_ON_A_PAGE, (page + 1) * ROWS_ON_A_PAGE);
    view.open = new Set(shown.map((row) => row.index).filter((index) => view.open.has(index)));
    hideTip();
    $("tbody").replaceChildren();
    shown.forEach(addRow);
    saveView();
    $("nav").hidden = pages < 2;
    $("#place").textContent = `Page ${number(page + 1)} of ${number(pages)}`;
    $("#previous").disabled = page === 0;
    $("#next").disabled = page >= pages - 1;
  }

  for (const choice of classes) {
    const button = addChoice($("#counts"), choice);
    addLabel(add(button, "span"), choice.style);
    choice.bar = add(button, "span", { class: "bar", style: `background:${choice.style?.colour ?? "#888"}` });
    choice.count = add(button, "span", { class: "number" });
    choice.share = add(button, "span", { class: "number quiet" });
  }
  for (const choice of [everything, ...sides]) {
    addChoice($("#groups"), choice).append(`${choice.name} `);
    choice.count = add(choice.button, "span", { class: "quiet" });
  }
  for (const heading of document.querySelectorAll("th[data-key]")) {
    heading.onclick = () => {
      const { key } = heading.dataset;
      view.descending = view.sortKey === key ? !view.descending : key === "confidence";
      view.sortKey = key;
      list();
    };
  }
  for (const [selector, step] of [["#previous", -1], ["#next", 1]]) {
    $(selector).onclick = () => {
      showPage(view.page + step);
      $("#found").scrollIntoView();
      $("tbody button")?.focus({ preventScroll: true });
    };
  }
  $("#search").oninput = $("#whole").onchange = () => search();
  window.onhashchange = restoreView;
  const idLength = rows.reduce((most, row) => Math.max(most, row.id.length), 3);
  $("table").style.setProperty("--id-length", Math.min(idLength, 20));
  restoreView();
});
