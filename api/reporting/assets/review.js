// The review queue. An item is a list of pairs: the one in question, then its rivals.

const stored = storage.get(reviewKey);
const decisions = new Decisions(data.given, stored?.changes, data.many_abstracts);
const earlier = earlierReviews(), changed = changedLinks();
const undoable = [], UNDO_STEPS = 200;
let takenOver = stored?.takenOver ?? []; // the keys of earlier reviews

function stateOf(pair) {
  const ends = endsOf(pair);
  return STATES[decisions.of(ends)] ?? (decisions.rivals(ends).length ? "replaced" : "open");
}

function roleOf(rival, pair) {
  if (rival.linked) return pair.verdict ? "Suggested" : "Linked";
  return rival.confidence > pair.confidence ? "Likelier" : "Runner-up";
}

function detail([pair, ...rivals]) {
  const state = stateOf(pair), deciding = (place, decision) => singleClick(() => decide(place, decision));
  const cards = rivals.map((rival, place) => card(rival,
    h("span", null, h("b", null, `${roleOf(rival, pair)} ${rival.other}`), ` for this ${otherSide(rival.other)}`),
    button("Accept this instead", `${place + 1}`, deciding(place + 1, "pinned"))));
  // A long abstract pushes the rivals out of sight.
  const pointers = rivals.map((rival, place) => h("button.quiet", { type: "button", onclick: () => cards[place].scrollIntoView() },
    `↓ ${roleOf(rival, pair)} ${rival.other} `, h("bdi", null, rival[`${rival.other}_id`]), `: ${percent(rival.confidence)}`));
  const actions = !endsOf(pair).includes(null) && [
    button("Accept", "A", deciding(0, "pinned"), { class: "accept", "aria-pressed": state === "accepted" }),
    button("Reject", "R", deciding(0, "forbidden"), { class: "reject", "aria-pressed": state === "rejected" }),
    state !== "open" && button("Clear", "C", singleClick(clear)),
  ];
  const onChange = (side) => pair[`${otherSide(side)}_id`] != null && (() => relink(otherSide(side)));
  return h("div", null, card(pair, [kindTag(pair), h("span", null, explanation(pair))], actions, pointers, onChange), cards);
}

const changedPairs = changed ? [...changed.added.pairs, ...changed.removed.pairs] : [], changedKeys = new Set(changedPairs.map(keyOf));
const filters = ["all", "open", "accepted", "rejected", "replaced", ...(changedPairs.length ? ["changed"] : [])];
const filter = h("select", { id: "filter", "aria-label": "Show" },
  [...filters, ...new Set(data.items.map(([pair]) => kindOf(pair)))]
    .map((name) => h("option", { value: name }, { all: "show all", open: "undecided" }[name] ?? name)));
const progress = h("progress", { max: data.items.length || 1, "aria-label": "Decided" });
const tally = h("span", { id: "tally" }), message = h("span.quiet", { id: "message", role: "status" });
const offers = byId("notices").appendChild(h("div"));

// Items from outside the queue that the search or the filter asks for.
function furtherItems(words) {
  const decision = Object.keys(STATES).find((name) => STATES[name] === filter.value);
  if (decision || filter.value === "changed") return (decision ? decisions.all(decision) : changedPairs).map((ends) => itemFor(ends));
  const found = (side) => (words.length ? findRecords(side, words) : data.only.flatMap((id) => records[side].get(id) ?? []));
  return SIDES.flatMap(found).map(itemOf);
}

const browser = new Browser({
  row,
  detail,
  furtherItems,
  names: (item) => subjectsOf(item).flatMap(({ id, title }) => [id, title]),
  words: (item) => [
    subjectsOf(item).map(({ id, title, opening }) => [id, title, opening]),
    queued.get(keyOf(endsOf(item[0]))) === item && [item[0].shown.concepts, plain(item[0].shown.abstract), plain(item[0].shown.passage)],
  ],
  passes: ([pair]) => ["all", stateOf(pair), kindOf(pair)].includes(filter.value) || (filter.value === "changed" && changedKeys.has(keyOf(endsOf(pair)))),
  mark({ item, row }) {
    const state = stateOf(item[0]);
    if (row.dataset.state === state) return;
    row.dataset.state = row.lastChild.title = state;
    row.lastChild.textContent = SIGNS[state];
  },
  onChoose: (entry) => storage.set(`keymatch:place:${data.folder}`, [data.run_id, entry.place]),
});

function refresh(entry) {
  progress.value = data.items.filter(([pair]) => stateOf(pair) !== "open").length;
  tally.textContent = `${number(progress.value)} of ${number(data.items.length)} decided`;
  offers.replaceChildren(...earlier.filter(({ key }) => !takenOver.includes(key)).map(offer));
  browser.filter(entry);
}

let storageNotice;
function save() {
  if (storage.set(reviewKey, { format: STORED_FORMAT, finished: data.finished, changes: [...decisions.changes], takenOver })) return;
  storageNotice ??= notify("This browser does not keep your decisions. Download them before you leave the page.");
  onbeforeunload = (event) => event.preventDefault();
}

function change(work, next = () => browser.current) {
  undoable.push({ changes: [...decisions.changes], takenOver, entry: browser.current });
  if (undoable.length > UNDO_STEPS) undoable.shift();
  message.textContent = work();
  save();
  refresh(next());
}

function nextOpen() {
  const open = browser.visible.filter(({ item }) => stateOf(item[0]) === "open");
  return open.find(({ place }) => place > browser.current.place) ?? open[0] ?? browser.current;
}

function decide(place, decision) {
  const ends = browser.current?.item[place] && endsOf(browser.current.item[place]);
  if (!ends || ends.includes(null)) return;
  if (decision === "pinned") accept(ends, nextOpen);
  else change(() => (decisions.set(ends, decision), `Rejected ${ends.join(" ↔ ")}`), nextOpen);
}

// The standing links that accepting a pair would undo, but for the one under review.
function brokenBy(ends, current) {
  const linked = SIDES.map((side, place) => recordOf(side, ends[place]))
    .filter((record, place) => isLinked(record) && (place || !data.many_abstracts))
    .map((record) => endsWith(record, record.partner))
    .filter((link) => !decisions.of(link) && !decisions.rivals(link).length);
  return [...decisions.rivals(ends), ...linked].filter((link) => ![ends, current].map(keyOf).includes(keyOf(link)));
}

function accept(ends, next) {
  const [pair] = browser.current.item, current = endsOf(pair), broken = brokenBy(ends, current);
  const work = () => {
    const withdrawn = decisions.set(ends, "pinned").map((rival) => `, in place of ${rival.join(" ↔ ")}`);
    // Where a document may have several abstracts, its new one does not put the old one aside.
    const isLeft = keyOf(ends) !== keyOf(current) && pair.kind === "link" && stateOf(pair) !== "replaced";
    if (isLeft) decisions.set(current, "forbidden");
    return `Accepted ${ends.join(" ↔ ")}${withdrawn.join("")}`;
  };
  if (!broken.length) change(work, next);
  else confirmBreaking(broken, () => change(work, () => goTo(broken[0])));
}

function goTo(ends) {
  byId("search").value = "";
  filter.value = "all";
  return browser.entryOf(itemFor(ends));
}

// Keeps the current pair's record of that side, and asks for its partner.
function relink(side) {
  const id = browser.current?.item[0][`${side}_id`];
  if (id != null) choosePartner(recordOf(side, id), (ends) => accept(ends, () => goTo(ends)));
}

// A replaced pair has no decision of its own: what is cleared is the one that replaced it.
function clear() {
  const ends = browser.current && endsOf(browser.current.item[0]);
  const decided = !ends ? [] : decisions.of(ends) ? [ends] : decisions.rivals(ends);
  if (!decided.length) return;
  change(() => {
    decided.forEach((one) => decisions.set(one, null));
    return `Cleared ${decided.map((one) => one.join(" ↔ ")).join(" and ")}`;
  });
}

function undo() {
  const last = undoable.pop();
  message.textContent = last ? "Undone" : "Nothing to undo";
  if (!last) return;
  decisions.replace(last.changes);
  takenOver = last.takenOver;
  save();
  refresh(last.entry);
}

// The earlier review stays stored once it is taken over, so that an undo loses nothing.
function offer(review) {
  const takeOver = () => change(() => {
    const fresh = review.left.filter(([pair]) => !decisions.changes.has(pair));
    fresh.forEach(([pair, decision]) => decisions.set(JSON.parse(pair), decision));
    takenOver = [...takenOver, review.key];
    return `Took over ${counted(fresh.length, "decision")}`;
  });
  const discard = () => {
    storage.set(review.key, null);
    earlier.splice(earlier.indexOf(review), 1);
    refresh();
  };
  return h("p.notice", { role: "alert" },
    `Your review of the run of ${when(review.finished)} has ${counted(review.left.length, "decision")} that this run was not given.`,
    button("Take them over", null, singleClick(takeOver)), button("Discard them", null, singleClick(discard)));
}

byId("overview").append(plot());
byId("overview").after(
  h("p.quiet", { id: "round" }, describeRound(changed)),
  h("p.quiet", { id: "terms" }, "The percentage is the chance that the two belong together; from 99% a link is sure. ",
    "A near miss is an unmatched item with its best candidate. The pairs that are likeliest to need a correction come first."));
if (SIDES.some((side) => records[side].size < data.directory[side].total)) {
  notify(`The search covers ${number(records.document.size)} documents and ${number(records.abstract.size)} abstracts. For any other, make the report with --only ID.`);
}
byId("tools").append(filter);
filter.onchange = () => { browser.filter(); byId("list").focus({ preventScroll: true }); };
document.body.append(h("div", { id: "bar" }, progress, tally, message,
  h("div.buttons", null, button("Previous", "K", () => browser.move(-1)), button("Next", "J", () => browser.move(1)),
    button("Undo", "Z", undo), button("Download", "D", showDownloads, { class: "primary" }))));
bindKeys(browser, [
  [["a"], "Accept the pair, and go to the next undecided one", () => decide(0, "pinned")],
  [["r"], "Reject the pair, and go on", () => decide(0, "forbidden")],
  [["1", "2"], "Accept the first or second alternative instead", (key) => decide(Number(key), "pinned")],
  [["l"], "Link the document to an abstract of your choice", () => relink(browser.current?.item[0].document_id == null ? "abstract" : "document")],
  [["c"], "Clear the decision", clear],
  [["n"], "Next undecided pair", () => browser.choose(nextOpen())],
  [["z"], "Undo", undo],
  [["d"], "Download the decisions", showDownloads],
]);
// The same review may be open in two tabs.
addEventListener("storage", (event) => {
  if (event.key !== reviewKey || !event.newValue) return;
  decisions.replace(storage.get(reviewKey)?.changes);
  takenOver = storage.get(reviewKey)?.takenOver ?? [];
  undoable.length = 0;
  refresh();
});
const [lastRun, lastPlace] = storage.get(`keymatch:place:${data.folder}`) ?? [];
refresh(browser.entries[lastRun === data.run_id ? lastPlace : 0]);
