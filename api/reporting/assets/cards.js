// How a pair is shown: its row in the list, and its card with both texts.

const SIGNS = { open: "", accepted: "✓", rejected: "✕", replaced: "⇄" };

function percent(confidence) {
  if (confidence == null) return "–";
  if (confidence > 0.99) return confidence < 0.9995 ? `${(confidence * 100).toFixed(1)}%` : "100%";
  return confidence < 0.01 ? "<1%" : `${Math.round(confidence * 100)}%`;
}

const REASONS = {
  no_candidate: ({ side }) => `no ${otherSide(side)} shares a distinctive term with this ${side}`,
  too_weak: () => "the evidence fell short",
  other_language: () => "the two are in different languages and share too little; a run with --model may link them",
  lost_to_rival: ({ side, rival_id }) => `the ${otherSide(side)} went to ${rival_id}`,
  other_version: ({ side, rival_id }) => `this ${side} is a version of ${rival_id}, which has the link`,
  reprint: () => "the document only quotes the abstract, as an erratum or a list does",
  boilerplate: ({ side }) => `this ${side} is a placeholder or a notice`,
  // Result folders of release 0.1.0 have this reason.
  duplicate: ({ side, rival_id }) => `${rival_id ? `the ${side} ${rival_id}` : `another ${otherSide(side)}`} has the same text`,
};

function explanation(pair) {
  const ends = endsOf(pair), decision = decisions.of(ends);
  if (decision) return `You ${STATES[decision]} this pair${decisions.changes.has(keyOf(ends)) ? "" : " in an earlier round"}.`;
  const taken = decisions.rivals(ends).map((rival) => rival.join(" ↔ "));
  if (taken.length) return `You accepted ${taken.join(" and ")} in its place.`;
  if (pair.verdict && pair.reason === "reprint") return "Your collection claims this pair, but the document only quotes the abstract.";
  if (pair.verdict) return "Your collection claims this pair.";
  if (pair.kind === "unclaimed") return "These two belong together, but your collection does not link them.";
  if (pair.kind === "link") return "keymatch linked these two.";
  return pair.reason ? `Not linked: ${REASONS[pair.reason](pair)}.` : "Not linked.";
}

const kindOf = (pair) => pair.verdict ?? pair.kind;
const kindTag = (pair) => h("span.tag", { "data-kind": kindOf(pair) }, kindOf(pair));
const stateTag = (state) => state !== "open" && h("span.state", { "data-state": state }, `${SIGNS[state]} ${state}`);

function row(item) {
  const [pair] = item, title = subjectsOf(item).find((record) => record.title)?.title;
  return [
    h("span.confidence", { "--share": pair.confidence ?? 0, "data-kind": kindOf(pair) }, percent(pair.confidence)),
    h("span.names", null,
      h("span", { dir: "auto" }, title || pair.shown.concepts.join(", ") || subjectsOf(item)[0]?.id),
      h("span.quiet", null, kindTag(pair), h("bdi", null, pair.document_id ?? "none"), " ↔ ", h("bdi", null, pair.abstract_id ?? "none"))),
    h("span.sign", { role: "img" }),
  ];
}

// A passage at the start of a document may begin with its title, which need not stand twice.
function titleAndRest(title, pieces) {
  const at = pieces.findIndex(([text]) => text.includes("\n"));
  if (at < 0) return plain(pieces).trim() === title ? [pieces, []] : [[[title]], pieces];
  const [text, mark] = pieces[at], cut = text.indexOf("\n");
  const line = [...pieces.slice(0, at), [text.slice(0, cut), mark]];
  return plain(line).trim() === title ? [line, [[text.slice(cut).trimStart(), mark], ...pieces.slice(at + 1)]] : [[[title]], pieces];
}

function pane(pair, side, onChange) {
  const record = recordOf(side, pair[`${side}_id`]), { shown } = pair, isDocument = side === "document";
  const [start, stop] = isDocument ? (shown.extent ?? [0, 1]) : [0, shown.abstract_goes_on ? 0 : 1];
  const pieces = isDocument ? shown.passage : shown.abstract, [heading, text] = titleAndRest(record.title, pieces ?? []);
  const place = `The best passage runs from ${Math.round(start * 100)}% to ${Math.round(stop * 100)}% of the document`;
  const facts = [...(record.details ?? []), ...(record.versions.length ? [["other versions", record.versions.join(", ")]] : [])];
  return h("article", null,
    h("h3", null, isDocument ? "Document " : "Abstract ", h("bdi.id", null, record.id ?? "none"),
      onChange && h("button.plain", { type: "button", onclick: onChange }, `Find ${record.id == null ? "the" : "another"} ${side}…`),
      isDocument && stop - start < 1 && h("span.extent", { title: place, "--start": start, "--share": stop - start }, "best passage")),
    record.title && h("h4", { dir: "auto" }, marked(heading)),
    facts.length > 0 && h("p.facts.quiet", null, facts.map(([name, value]) => h("span", null, `${name.replaceAll("_", " ")}: `, h("bdi", null, value)))),
    pieces
      ? h("p.text", { dir: "auto", lang: shown.languages[SIDES.indexOf(side)] }, start > 0 && "… ", marked(text), stop < 1 && "…")
      : record.id != null && [h("p.text", { dir: "auto" }, record.opening), h("p.quiet", null, "The whole text is not in this report.")]);
}

// `onChange` gives, for a side, what a search for another record of it does.
function card(pair, head, actions, pointers, onChange) {
  const node = h("div.card", { "data-state": stateOf(pair) }), { concepts, fields, abstract } = pair.shown;
  node.append(
    h("div.card-head", null,
      h("div.verdict", null,
        h("strong", { title: "How likely the two are to belong together" }, percent(pair.confidence)), head,
        pair.score != null && h("span.quiet", null, `score ${pair.score.toFixed(2)}`), stateTag(stateOf(pair))),
      h("div.buttons", null, actions)),
    h("div.shared", null,
      fields.length > 0 && h("b.fields", null, `Same ${fields.join(", ").replace("doi", "DOI")}`),
      h("span.quiet", null, concepts.length ? "Shared concepts" : "No shared concepts are known"), conceptButtons(concepts, node),
      abstract && h("span.legend.quiet", null, h("mark.word", null, "other shared words"))),
    h("div.panes", null, ["abstract", "document"].map((side) => pane(pair, side, onChange?.(side)))));
  if (pointers?.length) node.firstChild.after(h("div.pointers", null, pointers));
  return node;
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
