// The review queue. An item is a list of pairs: the one in question, then its rivals.

const endsOf = (pair) => [pair.document_id, pair.abstract_id];
const reviewKeys = `keymatch:review:${data.folder}:`, reviewKey = reviewKeys + data.run_id;
const stored = storage.get(reviewKey);
const decisions = new Decisions(data.given, stored?.changes, data.many_abstracts);
const undoable = [], UNDO_STEPS = 200;
const SIGNS = { open: "", accepted: "✓", rejected: "✕", replaced: "⇄" };

function percent(confidence) {
  if (confidence > 0.99) return confidence < 0.9995 ? `${(confidence * 100).toFixed(1)}%` : "100%";
  return confidence < 0.01 ? "<1%" : `${Math.round(confidence * 100)}%`;
}

function stateOf(pair) {
  const decision = decisions.of(endsOf(pair));
  if (decision) return decision === "pinned" ? "accepted" : "rejected";
  return decisions.rivals(endsOf(pair)).length ? "replaced" : "open";
}

function explanation(pair) {
  const other = SIDES.find((side) => side !== pair.side);
  if (pair.verdict && pair.reason === "reprint") return "Your collection claims this pair, but the document only quotes the abstract.";
  if (pair.verdict) return "Your collection claims this pair.";
  if (pair.kind === "link") return "keymatch linked these two.";
  if (pair.reason === "lost_to_rival") return `Not linked: the ${other} went to ${pair.rival_id}.`;
  if (pair.reason === "reprint") return "Not linked: the document only quotes the abstract, as an erratum or a list does.";
  // Result folders of release 0.1.0 have this reason.
  if (pair.reason !== "duplicate") return "Not linked: the evidence fell short.";
  return `Not linked: ${pair.rival_id ? `the ${pair.side} ${pair.rival_id}` : `another ${other}`} has the same text.`;
}

const kindOf = (pair) => pair.verdict ?? pair.kind;
const kindTag = (pair) => h("span.tag", { "data-kind": kindOf(pair) }, kindOf(pair));
const stateTag = (state) => state !== "open" && h("span.state", { "data-state": state }, `${SIGNS[state]} ${state}`);

function row([pair]) {
  return [
    h("span.confidence", { "--share": pair.confidence, "data-kind": kindOf(pair) }, percent(pair.confidence)),
    h("span.names", null,
      h("span", { dir: "auto" }, pair.shown.titles?.[0] || pair.shown.concepts.join(", ") || pair.document_id),
      h("span.quiet", null, kindTag(pair), h("bdi", null, pair.document_id), " ↔ ", h("bdi", null, pair.abstract_id))),
    h("span.sign", { role: "img" }),
  ];
}

function abstractPane({ abstract_id, shown }) {
  return h("article", null,
    h("h3", null, "Abstract ", h("bdi.id", null, abstract_id)),
    shown.titles?.[1] && h("h4", { dir: "auto" }, shown.titles[1]),
    shown.abstract
      ? h("p.text", { dir: "auto", lang: shown.languages[1] }, marked(shown.abstract), shown.abstract_goes_on && " …")
      : h("p.quiet", null, "The text is not in this report."));
}

// A passage at the start of a document may begin with its title, which need not stand twice.
function titleAndRest(title, pieces) {
  const at = pieces.findIndex(([text]) => text.includes("\n"));
  if (at < 0) return [[[title]], pieces];
  const [text, mark] = pieces[at], cut = text.indexOf("\n");
  const line = [...pieces.slice(0, at), [text.slice(0, cut), mark]];
  return plain(line).trim() === title ? [line, [[text.slice(cut).trimStart(), mark], ...pieces.slice(at + 1)]] : [[[title]], pieces];
}

function documentPane({ document_id, shown }) {
  const [start, stop] = shown.extent ?? [0, 1], title = shown.titles?.[0];
  const place = `The best passage runs from ${Math.round(start * 100)}% to ${Math.round(stop * 100)}% of the document`;
  const [heading, passage] = titleAndRest(title, shown.passage ?? []);
  return h("article", null,
    h("h3", null, "Document ", h("bdi.id", null, document_id),
      stop - start < 1 && h("span.extent", { title: place, "--start": start, "--share": stop - start }, "best passage")),
    title && h("h4", { dir: "auto" }, marked(heading)),
    shown.passage
      ? h("p.text", { dir: "auto", lang: shown.languages[0] }, start > 0 && "… ", marked(passage), stop < 1 && "…")
      : h("p.quiet", null, "The text is not in this report."));
}

function card(pair, head, actions, pointers) {
  const node = h("div.card", { "data-state": stateOf(pair) }), { concepts, abstract } = pair.shown;
  node.append(
    h("div.card-head", null,
      h("div.verdict", null,
        h("strong", { title: "How likely the two are to belong together" }, percent(pair.confidence)), head,
        pair.score != null && h("span.quiet", null, `score ${pair.score.toFixed(2)}`), stateTag(stateOf(pair))),
      h("div.buttons", null, actions)),
    h("div.shared", null,
      h("span.quiet", null, concepts.length ? "Shared concepts" : "No shared concepts are known"), conceptButtons(concepts, node),
      abstract && h("span.legend.quiet", null, h("mark.word", null, "other shared words"))),
    h("div.panes", null, abstractPane(pair), documentPane(pair)));
  if (pointers?.length) node.firstChild.after(h("div.pointers", null, pointers));
  return node;
}

function roleOf(rival, pair) {
  if (rival.linked) return pair.verdict ? "Suggested" : "Linked";
  return rival.confidence > pair.confidence ? "Likelier" : "Runner-up";
}

function detail([pair, ...rivals]) {
  const state = stateOf(pair);
  const cards = rivals.map((rival, place) => card(rival,
    h("span", null, h("b", null, `${roleOf(rival, pair)} ${rival.other}`), ` for this ${SIDES.find((side) => side !== rival.other)}`),
    button("Accept this instead", `${place + 1}`, () => decide(place + 1, "pinned"))));
  // A long abstract pushes the rivals out of sight.
  const pointers = rivals.map((rival, place) => h("button.quiet", { type: "button", onclick: () => cards[place].scrollIntoView() },
    `↓ ${roleOf(rival, pair)} ${rival.other} `, h("bdi", null, rival[`${rival.other}_id`]), `: ${percent(rival.confidence)}`));
  const actions = [
    button("Accept", "A", () => decide(0, "pinned"), { class: "accept", "aria-pressed": state === "accepted" }),
    button("Reject", "R", () => decide(0, "forbidden"), { class: "reject", "aria-pressed": state === "rejected" }),
    state !== "open" && button("Clear", "C", clear),
  ];
  return h("div", null, card(pair, [kindTag(pair), h("span", null, explanation(pair))], actions, pointers), cards);
}

const filter = h("select", { id: "filter", "aria-label": "Show" },
  ["all", "open", "accepted", "rejected", "replaced", ...new Set(data.items.map(([pair]) => kindOf(pair)))]
    .map((name) => h("option", { value: name }, { all: "show all", open: "undecided" }[name] ?? name)));
const progress = h("progress", { max: data.items.length || 1, "aria-label": "Decided" });
const tally = h("span", { id: "tally" }), message = h("span.quiet", { id: "message", role: "status" });

const browser = new Browser({
  row,
  detail,
  words: (item) => [item.map(endsOf), item[0].shown.titles, item[0].shown.concepts, plain(item[0].shown.abstract), plain(item[0].shown.passage)],
  passes: ([pair]) => ["all", stateOf(pair), kindOf(pair)].includes(filter.value),
  onChoose: (entry) => storage.set(`keymatch:place:${data.folder}`, [data.run_id, entry.place]),
});

function refresh(entry) {
  let decided = 0;
  for (const { item, row } of browser.entries) {
    const state = stateOf(item[0]);
    decided += state !== "open";
    if (row.dataset.state === state) continue;
    row.dataset.state = row.lastChild.title = state;
    row.lastChild.textContent = SIGNS[state];
  }
  progress.value = decided;
  tally.textContent = `${number(decided)} of ${number(data.items.length)} decided`;
  browser.filter(entry);
}

let storageNotice;
function save() {
  if (storage.set(reviewKey, { format: STORED_FORMAT, finished: data.finished, changes: [...decisions.changes] })) return;
  storageNotice ??= notify("This browser does not keep your decisions. Download them before you leave the page.");
  onbeforeunload = (event) => event.preventDefault();
}

function change(work, next = () => browser.current) {
  undoable.push({ changes: [...decisions.changes], entry: browser.current });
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
  const pair = browser.current?.item[place];
  if (!pair) return;
  change(() => {
    const withdrawn = decisions.set(endsOf(pair), decision).map((ends) => `, in place of ${ends.join(" ↔ ")}`);
    return `${decision === "pinned" ? "Accepted" : "Rejected"} ${endsOf(pair).join(" ↔ ")}${withdrawn.join("")}`;
  }, nextOpen);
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
  save();
  refresh(last.entry);
}

function showDownloads() {
  // One format for the whole review, so that the files' names do not change halfway.
  const lists = { pinned: decisions.all("pinned"), forbidden: decisions.all("forbidden") };
  const isAwkward = [data.items.flat().map(endsOf), ...Object.values(lists)].some((pairs) => pairs.flat().some(needsEscapes));
  const format = isAwkward ? "jsonl" : "csv";
  const dialog = h("dialog", { id: "downloads", "aria-label": "Download the decisions", onclose: () => dialog.remove() },
    h("h2", null, "Download the decisions"),
    h("p", null, "Save both files. They hold this review's decisions and those that the run was given, so they replace any earlier ones."),
    h("div.buttons", null, Object.entries(lists).map(([name, pairs]) =>
      button(`${name}.${format} · ${number(pairs.length)} ${name === "pinned" ? "accepted" : "rejected"}`, null,
        () => download(`${name}.${format}`, FORMATS[format](pairs)), { class: "primary", id: `download-${name}` }))),
    isAwkward && h("p.quiet", null, "They are JSON Lines, because a spreadsheet could take some ids in a CSV file for formulas."),
    h("p", null, data.command ? "Then, in the folder that has the two files, run:" : "Then add these options to the next run:"),
    h("pre", { id: "command" }, `${data.command ?? ""} --pinned pinned.${format} --forbidden forbidden.${format}`.trim()
      .split(" ").map((word, place) => [place > 0 && " ", h("span", null, word)])),
    h("p.quiet", null, "If your browser gives a file another name, such as “pinned (1)”, use that one."),
    h("form", { method: "dialog" }, h("button", null, "Close")));
  document.body.appendChild(dialog).showModal();
}

// A result may be replaced while its review is half done, as by a scheduled run.
function offerEarlierReviews() {
  for (const key of storage.keys().filter((key) => key.startsWith(reviewKeys) && key !== reviewKey)) {
    const earlier = storage.get(key);
    if (!earlier || earlier.format > STORED_FORMAT || earlier.finished > data.finished) continue;
    const left = earlier.changes.filter(([pair, decision]) => decisions.of(JSON.parse(pair)) !== decision);
    if (!left.length) {
      storage.set(key, null);
      continue;
    }
    const close = () => { storage.set(key, null); notice.remove(); };
    const takeOver = () => {
      change(() => {
        const fresh = left.filter(([pair]) => !decisions.changes.has(pair));
        fresh.forEach(([pair, decision]) => decisions.set(JSON.parse(pair), decision));
        return `Took over ${counted(fresh.length, "decision")}`;
      });
      close();
    };
    const notice = notify(`Your review of the run of ${when(earlier.finished)} has ${counted(left.length, "decision")} that this run was not given.`,
      button("Take them over", null, takeOver), button("Discard them", null, close));
  }
}

// Nearly all links are sure ones, so on a linear scale the doubtful would not show.
function plot() {
  const bins = data.histogram[0][1].length, most = Math.max(1, ...data.histogram.flatMap(([, counts]) => counts));
  const columns = Array.from({ length: bins }, (_, bin) => {
    const counts = data.histogram.map(([name, counts]) => `${name}: ${number(counts[bin])}`).join(", ");
    const label = `${(100 * bin) / bins}% to ${(100 * (bin + 1)) / bins}%: ${counts}`;
    return h("div.bin", { title: label, role: "img", "aria-label": label },
      data.histogram.map(([, counts], series) =>
        counts[bin] ? h("span", { "data-series": series, "--share": Math.log1p(counts[bin]) / Math.log1p(most) }, counts[bin] === most && h("i", null, number(most))) : ""));
  });
  return h("figure", { id: "plot" },
    h("div.bins", null, columns),
    h("div.axis.quiet", null, [0, 25, 50, 75, 100].map((tick) => h("span", null, `${tick}%`))),
    h("figcaption.quiet", null, "Confidence of ", data.histogram.map(([name], series) => [h("span.swatch", { "data-series": series }), name]), " (log scale)"));
}

byId("overview").append(plot());
byId("tools").append(filter);
filter.onchange = () => { browser.filter(); byId("list").focus({ preventScroll: true }); };
document.body.append(h("div", { id: "bar" }, progress, tally, message,
  h("div.buttons", null, button("Previous", "K", () => browser.move(-1)), button("Next", "J", () => browser.move(1)),
    button("Undo", "Z", undo), button("Download", "D", showDownloads, { class: "primary" }))));
bindKeys(browser, [
  [["a"], "Accept the pair, and go to the next undecided one", () => decide(0, "pinned")],
  [["r"], "Reject the pair, and go on", () => decide(0, "forbidden")],
  [["1", "2"], "Accept the first or second alternative instead", (key) => decide(Number(key), "pinned")],
  [["c"], "Clear the decision", clear],
  [["n"], "Next undecided pair", () => browser.choose(nextOpen())],
  [["z"], "Undo", undo],
  [["d"], "Download the decisions", showDownloads],
]);
// The same review may be open in two tabs.
addEventListener("storage", (event) => {
  if (event.key !== reviewKey || !event.newValue) return;
  decisions.replace(storage.get(reviewKey)?.changes);
  undoable.length = 0;
  refresh();
});
offerEarlierReviews();
const [lastRun, lastPlace] = storage.get(`keymatch:place:${data.folder}`) ?? [];
refresh(browser.entries[lastRun === data.run_id ? lastPlace : 0]);
