// A review's decisions: those that the run was given, and the changes made on this page.

const SIDES = ["document", "abstract"];
const STORED_FORMAT = 1;
const STATES = { pinned: "accepted", forbidden: "rejected" };
const keyOf = (ends) => JSON.stringify(ends);

// A pair is its `ends`, [document id, abstract id]. A decision is "pinned", "forbidden" or null.
class Decisions {
  constructor(given, changes, manyAbstracts) {
    this.manyAbstracts = manyAbstracts;
    this.given = new Map();
    for (const [decision, [documents, abstracts]] of Object.entries(given)) {
      documents.forEach((id, row) => this.given.set(keyOf([id, abstracts[row]]), decision));
    }
    this.givenPins = given.pinned.map((ids, side) => new Map(ids.map((id, row) => [id, given.pinned[1 - side][row]])));
    this.replace(changes);
  }

  replace(changes) {
    this.changes = new Map(changes);
    const pins = [...this.changes].filter(([, decision]) => decision === "pinned").map(([key]) => JSON.parse(key));
    this.newPins = SIDES.map((_, side) => new Map(pins.map((ends) => [ends[side], ends[1 - side]])));
  }

  of(ends) {
    const key = keyOf(ends);
    return (this.changes.has(key) ? this.changes : this.given).get(key) ?? null;
  }

  // The accepted pairs that share one end with this one, and so exclude it.
  rivals(ends) {
    return SIDES.map((_, side) => ends.with(1 - side, this.newPins[side].get(ends[side]) ?? this.givenPins[side].get(ends[side])))
      .filter((rival, side) => (side || !this.manyAbstracts) && keyOf(rival) !== keyOf(ends) && this.of(rival) === "pinned");
  }

  // An item has one partner, so accepting a pair withdraws its rivals, which are returned.
  set(ends, decision) {
    const withdrawn = decision === "pinned" ? this.rivals(ends) : [];
    for (const [key, value] of [...withdrawn.map((rival) => [keyOf(rival), null]), [keyOf(ends), decision]]) {
      if (value === (this.given.get(key) ?? null)) this.changes.delete(key);
      else this.changes.set(key, value);
    }
    this.replace(this.changes);
    return withdrawn;
  }

  all(decision) {
    const keys = [...new Map([...this.given, ...this.changes])].filter(([, value]) => value === decision);
    return keys.map(([key]) => key).sort().map((key) => JSON.parse(key));
  }
}

// A spreadsheet may start a cell at any separator or quote, and runs a cell that starts with one of these signs.
const FORMULA = /((?:^|[,;|"\t\r\n])\s*)([=+\-@＝＋－＠])/g;
const needsEscapes = (id) => id.search(FORMULA) >= 0 || /\p{Cc}/u.test(id);

// CSV cannot guard a formula without changing the id. JSON can write its sign as an escape.
// keymatch refuses an empty file, so a list without pairs is a header or an empty array.
const FORMATS = {
  csv: (pairs) => "\ufeffdocument_id,abstract_id\r\n" +
    pairs.map((ends) => ends.map((id) => `"${id.replaceAll('"', '""')}"`).join(",") + "\r\n").join(""),
  jsonl: (pairs) => pairs.map(([document_id, abstract_id]) => JSON.stringify({ document_id, abstract_id })
    .replace(FORMULA, (_, before, sign) => `${before}\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`) + "\n").join("") || "[]\n",
};

function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
