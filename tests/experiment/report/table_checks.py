"""What a reader can see of a page's tables, measured in the browser."""

LAPTOP = {"width": 1366, "height": 768}
A4 = {"width": 680, "height": 1000}  # 210 mm, less margins of 15

_TOO_WIDE = """() => [...document.querySelectorAll(".wide")]
  .filter(box => box.firstElementChild.offsetWidth > box.clientWidth + 1)
  .map(box => box.ariaLabel)"""

# Each table is pushed sideways in small steps, and comes to rest where the browser lets it.
_HIDDEN = """async () => {
  await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
  const found = new Set(), edges = each => each.getBoundingClientRect();
  for (const box of document.querySelectorAll(".wide")) {
    const fault = text => found.add(`${box.ariaLabel}: ${text}`);
    if (edges(box.querySelector("tbody").lastElementChild).bottom > edges(box).bottom + 1)
      fault("rows are hidden");
    if ([...box.querySelectorAll("td")].some(cell => cell.scrollWidth > cell.clientWidth + 1))
      fault("a cell spills into the next");
    if (box.scrollWidth <= box.clientWidth + 1) continue;
    if (parseFloat(getComputedStyle(box.querySelector("td")).borderRightWidth) < 1)
      fault("the fixed column has no edge");
    const [fixed, ...columns] = box.querySelectorAll("thead th"), unseen = new Set(columns);
    for (let push = 0; push <= box.scrollWidth; push += 19) {
      box.scrollLeft = push;
      const start = edges(fixed).right, end = edges(box).right;
      for (const column of columns) {
        const { left, right } = edges(column);
        if (left < start - 2 && right > start + 2) fault(`${column.textContent} is cut`);
        if (left >= start - 2 && right <= end + 2) unseen.delete(column);
      }
    }
    for (const column of unseen) fault(`${column.textContent} is never whole`);
  }
  return [...found];
}"""


def too_wide(page):
    """The tables that do not fit the page's width."""
    return page.evaluate(_TOO_WIDE)


def hidden_in_tables(page):
    """Each way in which a table hides a row, or a part of a cell."""
    return page.evaluate(_HIDDEN)
