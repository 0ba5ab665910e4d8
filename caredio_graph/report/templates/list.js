// The list, its filters, and the dialog. Only one page of entries is ever in the document.

const PAGE = 8;
const SHOWN = {
  delivered: () => true,
  contested: (row) => row.contested,
  evidence: (row) => row.evidence,
  reviewed: (row) => row.review,
  unreviewed: (row) => !row.review,
};
const FILTERS = ["search", "show", "culture", "topic"].map(byId);

const { rows, others } = JSON.parse(byId("data").textContent);
const dialog = byId("detail");
const scatter = new Scatter(byId("scatter"), [...rows.map((row) => row.scores), ...others], openEntry);
const view = { found: [], terms: [], page: 0, open: null };

const searchable = (row) =>
  (row.folded ??= fold(
    [row.question, row.answer, row.claims?.map((claim) => claim.text), row.topic, row.culture, row.id, row.review?.comment].flat().join("\n"),
  ));

function fillMenu(id) {
  const values = [...new Set(rows.map((row) => row[id]).filter(Boolean))].sort(new Intl.Collator().compare);
  for (const value of values) byId(id).add(new Option(value, value));
  byId(id).hidden = values.length < 2;
}

function refresh() {
  const [query, show, culture, topic] = FILTERS.map((control) => control.value);
  const [build, [sign, term]] = [byId("build").value, byId("order").value];
  const shown = show in SHOWN ? (row) => !row.left && SHOWN[show](row) : (row) => `left:${row.left}` === show;
  const inScope = rows.filter((row) => (!build || row.builds.includes(+build)) && shown(row));
  const key = (row) => (sign === "-" ? -1 : 1) * (row.scores[term] ?? -2);
  view.terms = termsOf(query);
  view.found = inScope
    .filter((row) => (!culture || row.culture === culture) && (!topic || row.topic === topic))
    .filter((row) => view.terms.every((each) => searchable(row).includes(each)))
    .sort((a, b) => key(a) - key(b));
  const noun = (show in SHOWN ? "sample" : "example") + (inScope.length === 1 ? "" : "s");
  const narrowed = query || culture || topic;
  byId("count").textContent = `${narrowed ? `${number(view.found.length)} of ` : ""}${number(inScope.length)} ${noun}`;
  byId("clear").hidden = !narrowed && show === "delivered";
  for (const panel of document.querySelectorAll("[data-build]")) panel.hidden = panel.dataset.build !== build;
  scatter.show(view.found, narrowed ? [] : others.filter((point) => !build || point[2] === +build));
  turnTo(0);
}

function listItem(row) {
  const link = prose("a.question", row.question, row.language, view.terms);
  link.href = `#entry-${row.id}`;
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    openEntry(row);
  };
  const answer = prose(view.terms.length ? "p" : "p.clipped", row.answer, row.language, view.terms);
  return make("li", link, answer, make("p.meta", tags(row), scoreLine(row.scores, [0, 1])));
}

function turnTo(page) {
  const pages = Math.ceil(view.found.length / PAGE);
  view.page = page;
  const items = view.found.slice(page * PAGE, (page + 1) * PAGE).map(listItem);
  byId("list").replaceChildren(...(items.length ? items : [make("li.hint", "Nothing matches.")]));
  byId("place").textContent = `Page ${number(page + 1)} of ${number(pages)}`;
  byId("place").parentElement.hidden = pages < 2;
  byId("earlier").disabled = page === 0;
  byId("later").disabled = page >= pages - 1;
}

function turnBy(step) {
  turnTo(view.page + step);
  byId("list").querySelector("a").focus();
}

async function openEntry(row) {
  view.open = row;
  const content = await entryInFull(row, view.terms);
  if (view.open !== row) return;
  const place = view.found.indexOf(row);
  byId("detail-body").replaceChildren(content);
  byId("position").textContent = `${number(place + 1)} of ${number(view.found.length)}`;
  byId("previous").ariaDisabled = place === 0;
  byId("next").ariaDisabled = place === view.found.length - 1;
  history.replaceState(null, "", `#entry-${row.id}`);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

function stepBy(step) {
  const row = view.found[view.found.indexOf(view.open) + step];
  if (row) openEntry(row);
}

/** Leave the list at the entry that was read last. */
function afterClosing() {
  if (dialog.open) return;
  const place = view.found.indexOf(view.open);
  view.open = null;
  history.replaceState(null, "", location.href.split("#")[0]);
  if (place < 0) return;
  turnTo(Math.floor(place / PAGE));
  byId("list").querySelectorAll("a")[place % PAGE].focus();
}

/** Clear the filters, and then set the ones given by id. */
function filterBy(values) {
  for (const control of FILTERS) control.value = values[control.id] ?? (control.id === "show" ? "delivered" : "");
  refresh();
}

function followLink() {
  const matches = rows.filter((row) => `#entry-${row.id}` === location.hash);
  const row = matches.find((each) => !each.left) ?? matches[0];
  if (!row) return;
  if (!view.found.includes(row)) {
    byId("build").value = "";
    filterBy(row.left ? { show: `left:${row.left}` } : {});
  }
  openEntry(row);
}

/** Fold the text in slices while the reader looks at the page, so that the first search is quick too. */
function prepareSearch(start = 0) {
  rows.slice(start, start + 500).forEach(searchable);
  if (start + 500 < rows.length) setTimeout(prepareSearch, 0, start + 500);
}

for (const control of [...FILTERS, byId("build"), byId("order")]) {
  control.addEventListener(control.id === "search" ? "input" : "change", refresh);
}
for (const button of document.querySelectorAll("[data-control]")) {
  button.onclick = () => {
    filterBy({ [button.dataset.control]: button.dataset.value });
    byId("samples").scrollIntoView();
    byId("clear").focus({ preventScroll: true });
  };
}
byId("clear").onclick = () => {
  filterBy({});
  byId("search").focus();
};
byId("earlier").onclick = () => turnBy(-1);
byId("later").onclick = () => turnBy(1);
byId("previous").onclick = () => stepBy(-1);
byId("next").onclick = () => stepBy(1);
byId("close").onclick = () => dialog.close();
byId("theme").onclick = () => {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
  scatter.draw();
};
dialog.onclose = afterClosing;
dialog.onpointerdown = (event) => event.clientX < dialog.getBoundingClientRect().left && dialog.close();
addEventListener("hashchange", followLink);
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (dialog.open && step) stepBy(step);
  if (!dialog.open && event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});

fillMenu("culture");
fillMenu("topic");
refresh();
followLink();
setTimeout(prepareSearch);
