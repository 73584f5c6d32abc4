// What the browser remembers from one run to the next: the decisions, and the links that it last saw.

const reviewKeys = `keymatch:review:${data.folder}:`, reviewKey = reviewKeys + data.run_id;
const MOST_REMEMBERED = 1_000_000; // characters, so that the decisions always have room

// A result may be replaced while its review is half done, as by a scheduled run.
function earlierReviews() {
  const reviews = storage.keys().filter((key) => key.startsWith(reviewKeys) && key !== reviewKey)
    .map((key) => ({ key, ...storage.get(key) }))
    .filter(({ changes, format, finished }) => changes && format <= STORED_FORMAT && finished <= data.finished);
  const superseded = reviews.flatMap(({ takenOver }) => takenOver ?? []);
  return reviews.filter((review) => {
    review.left = review.changes.filter(([pair, decision]) => (decisions.given.get(pair) ?? null) !== decision);
    const isNeeded = review.left.length > 0 && !superseded.includes(review.key);
    if (!isNeeded) storage.set(review.key, null);
    return isNeeded;
  });
}

// The links that were added and removed since the last round, or null if that is not known.
function changedLinks() {
  if (data.changes) return data.changes;
  const key = `keymatch:links:${data.folder}`, last = storage.get(key), now = links.map(keyOf);
  if (last?.run === data.run_id) return last.changes;
  if (last?.finished > data.finished) return null;
  const lacking = (own, others) => {
    const known = new Set(others), pairs = own.filter((pair) => !known.has(pair)).map((pair) => JSON.parse(pair));
    return { total: pairs.length, pairs };
  };
  const isWhole = records.document.size === data.directory.document.total;
  const changes = last && isWhole ? { added: lacking(now, last.links), removed: lacking(last.links, now) } : null;
  const seen = { run: data.run_id, finished: data.finished, links: now, changes };
  storage.set(key, isWhole && JSON.stringify(seen).length < MOST_REMEMBERED ? seen : null);
  return changes;
}

function describeRound(changes) {
  const [accepted, rejected] = Object.values(data.given).map(([documents]) => documents.length);
  return [
    accepted + rejected > 0 && `This run was given your ${number(accepted)} accepted and ${number(rejected)} rejected pairs. `,
    changes && `Since the last round: ${counted(changes.added.total, "link")} added, ${number(changes.removed.total)} removed.`,
  ];
}
