// The views of `concepts`, `summarize` and `subtopics`.

const rowOf = (first, second) => h("span.names", null, h("span", { dir: "auto" }, first), h("span.quiet", { dir: "auto" }, second));
const headOf = (item, ...more) => h("div.card-head", null, h("h2", { dir: "auto" }, item.id), more);

function conceptsDetail(item) {
  const node = h("div.card"), best = Math.max(...item.scores) || 1;
  node.append(headOf(item),
    h("div.shared", null, conceptButtons(item.concepts, node, item.scores.map((score) => score / best))),
    h("article", null, item.text
      ? h("p.text", { dir: "auto", lang: item.language }, marked(item.text), item.goes_on && " …")
      : h("p.quiet", null, "The text is not in this report."),
      item.goes_on && h("p.quiet", null, "This is the beginning of a longer text.")));
  return node;
}

// Shades go by rank, since a scorer's scale says little.
function sentencesDetail(item) {
  const chosen = item.sentences.filter((sentence) => sentence.selected);
  const shaded = item.sentences.map((sentence, place) => [
    place > 0 && (sentence.position > item.sentences[place - 1].position + 1 ? "\n…\n" : sentence.gap > 1 ? "\n\n" : " ".repeat(sentence.gap)),
    h(sentence.selected ? "span.sentence.selected" : "span.sentence", {
      title: `rank ${sentence.rank} of ${item.total}, score ${sentence.score.toPrecision(3)}`,
      "--share": (1 - (sentence.rank - 1) / item.total) ** 3,
    }, sentence.text),
  ]);
  const prose = { dir: "auto", lang: item.language };
  return h("div.card", null, headOf(item, h("span.quiet", null, `${number(chosen.length)} of ${counted(item.total, "sentence")} chosen`)),
    h("article", null, h("h3", null, "Summary"), h("p.text", prose, item.summary)),
    item.terms.length > 0 && h("div.shared", null, h("span.quiet", null, "Top terms"), h("div.chips", null, item.terms.map((term) => h("span.chip", null, term)))),
    h("article", null,
      h("h3", null, "Sentences", h("span.legend", null, "the stronger the shade, the more relevant; the summary is underlined")),
      h("p.text", prose, shaded),
      item.sentences.length < item.total && h("p.quiet", null, `${counted(item.total - item.sentences.length, "later sentence")} left out.`)));
}

function branch(node, total, isOpen) {
  const more = node.size - node.documents.length;
  const documents = h("ul.documents", null,
    node.documents.map(([id, snippet]) => h("li", null, h("bdi.id", null, id), " ", h("bdi", null, snippet))),
    more > 0 && h("li.quiet", null, `and ${number(more)} more`));
  return h("details.branch", { open: isOpen && node.children.length ? "" : null },
    h("summary", { "--share": node.size / total }, h("bdi", null, node.label), h("span.size", null, number(node.size))),
    node.children.map((child) => branch(child, total, false)),
    node.children.length ? h("details.branch.quiet", null, h("summary", null, "its documents"), documents) : documents);
}

const sizeOf = (item) => counted(item.size, "document") + (item.unplaced ? `, ${number(item.unplaced)} in no subtopic` : "");
const labelsOf = (node) => node.children.map((child) => [child.label, labelsOf(child)]);

const VIEWS = {
  concepts: {
    row: (item) => rowOf(item.title || item.id, item.concepts.slice(0, 4).join(", ")),
    detail: conceptsDetail,
    words: (item) => [item.id, item.title, item.concepts, plain(item.text)],
  },
  sentences: {
    row: (item) => rowOf(item.title || item.id, item.id),
    detail: sentencesDetail,
    words: (item) => [item.id, item.sentences.map((sentence) => sentence.text)],
  },
  subtopics: {
    row: (item) => rowOf(item.title, `${counted(item.children.length, "subtopic")} in ${counted(item.size, "document")}`),
    detail: (item) => h("div.card", null, headOf({ id: item.title }, h("span.quiet", null, sizeOf(item))),
      h("article", null, item.children.map((child) => branch(child, item.size, true)), !item.children.length && h("p.quiet", null, "No subtopics were found."))),
    words: (item) => [item.id, item.title, labelsOf(item)],
  },
};

const browser = new Browser(VIEWS[data.view]);
bindKeys(browser, []);
browser.filter();
