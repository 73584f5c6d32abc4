// Every document and abstract of the result, and the pairs that can be made of them outside the queue.

const endsOf = (pair) => [pair.document_id, pair.abstract_id];
const otherSide = (side) => SIDES[1 - SIDES.indexOf(side)];
const MOST_FOUND = 50;

const records = Object.fromEntries(SIDES.map((side) => {
  const { rows, details } = data.directory[side], detailsOf = new Map(details);
  return [side, new Map(rows.map(([title, opening, id, partner, confidence, reason, rival_id]) =>
    [id, { side, id, title, opening, partner, confidence, reason, rival_id, details: detailsOf.get(id), versions: [] }]))];
}));
for (const side of SIDES) {
  for (const { id, reason, rival_id } of records[side].values()) {
    if (reason === "other_version") records[side].get(rival_id)?.versions.push(id);
  }
}

const recordOf = (side, id) => records[side].get(id) ?? { side, id, versions: [] };
const isLinked = (record) => record.partner != null && !record.reason;
const endsWith = (record, partner) => (record.side === "document" ? [record.id, partner] : [partner, record.id]);
const nameOf = (record) => record.title || record.id;

// The ends of the result's links.
const links = [...records.document.values()].filter(isLinked).map((record) => endsWith(record, record.partner));

// Those with the very id come first.
function findRecords(side, words) {
  const exact = [], others = [];
  for (const record of records[side].values()) {
    if ((record.key ??= folded(record.id)) === words.join(" ")) exact.push(record);
    else if (others.length < MOST_FOUND && hasAll((record.words ??= folded(`${record.id}\n${record.title}\n${record.opening}`)), words)) others.push(record);
  }
  return [...exact, ...others];
}

// A pair's own entry in the queue goes before its place among another's alternatives.
const queued = new Map(data.items.map((item) => [keyOf(endsOf(item[0])), item]));
const alternatives = new Map(data.items.flatMap((item) => item.slice(1)).map((pair) => [keyOf(endsOf(pair)), pair]));
const made = new Map();

function itemFor(ends, about) {
  const key = keyOf(ends), [document, abstract] = SIDES.map((side, place) => recordOf(side, ends[place]));
  if (queued.has(key) && !(about?.reason && queued.get(key)[0].kind === "link")) return queued.get(key);
  const name = keyOf([key, about?.reason && about.side]);
  if (!made.has(name)) {
    const known = about ?? [document, abstract].find((record, place) => record.partner === ends[1 - place]) ?? {};
    const kind = isLinked(known) ? "link" : known.reason ? "unmatched" : "not linked";
    made.set(name, [{
      document_id: ends[0], abstract_id: ends[1], confidence: known.confidence, shown: { concepts: [], fields: [] },
      ...alternatives.get(key), kind, side: known.side, reason: known.reason, rival_id: known.rival_id,
    }]);
  }
  return made.get(name);
}

const itemOf = (record) => itemFor(endsWith(record, record.partner), record);

// The records that an entry is about: of an unmatched item's entry, not its candidate.
function subjectsOf([pair]) {
  const both = SIDES.map((side) => recordOf(side, pair[`${side}_id`]));
  if (pair.kind === "unmatched") return both.filter(({ side }) => side === pair.side);
  return pair.kind === "near miss" ? both.filter((record) => !isLinked(record)) : both;
}
