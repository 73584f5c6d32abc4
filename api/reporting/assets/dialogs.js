// The review's dialogs: choosing a partner, breaking a link, and the download.

function showDialog(id, title, ...content) {
  const dialog = h("dialog", { id, "aria-label": title, onclose: () => dialog.remove() },
    h("h2", null, title), content, h("form", { method: "dialog" }, h("button", null, "Close")));
  document.body.appendChild(dialog).showModal();
  return dialog;
}

function choosePartner(record, onChoice) {
  const side = otherSide(record.side), list = h("div.choices");
  const choice = (found) => h("button", { type: "button", onclick: singleClick(() => { dialog.close(); onChoice(endsWith(record, found.id)); }) },
    h("span.names", null,
      h("span", { dir: "auto" }, found.title || found.opening || found.id),
      h("span.quiet", null, h("bdi", null, found.id), isLinked(found) ? [" · linked to ", h("bdi", null, found.partner)] : " · unmatched")));
  const show = () => {
    const found = findRecords(side, searchWords(input.value));
    list.replaceChildren(...(found.length ? found.map(choice) : [h("p.empty", null, `No ${side} fits the search.`)]));
  };
  const input = h("input", { type: "search", "aria-label": `Search the ${side}s`, placeholder: "Id, title or first words", oninput: show });
  const dialog = showDialog("partners", `Link “${nameOf(record)}” to which ${side}?`, input, list);
  show();
}

// `broken` are the ends of links that accepting a pair would undo.
function confirmBreaking(broken, onConfirm) {
  const sentences = broken.map((ends) => {
    const [document, abstract] = SIDES.map((side, place) => recordOf(side, ends[place]));
    const how = decisions.of(ends) ? "by your decision" : `at ${percent(document.confidence)}`;
    return h("p", null, "The abstract ", h("bdi.id", null, abstract.id), " is linked to ", h("bdi", null, `“${nameOf(document)}”`), ` ${how}.`);
  });
  const dialog = showDialog("breaking", "This breaks another link", sentences,
    button("Accept, and show that link", null, singleClick(() => { dialog.close(); onConfirm(); }), { class: "primary", id: "break" }));
}

function showDownloads() {
  // One format for the whole review, so that the files' names do not change halfway.
  const lists = { pinned: decisions.all("pinned"), forbidden: decisions.all("forbidden") };
  const isAwkward = [data.items.flat().map(endsOf), ...Object.values(lists)].some((pairs) => pairs.flat().some(needsEscapes));
  const format = isAwkward ? "jsonl" : "csv";
  showDialog("downloads", "Download the decisions",
    h("p", null, "Save both files. They hold this review's decisions and those that the run was given, so they replace any earlier ones."),
    h("div.buttons", null, Object.entries(lists).map(([name, pairs]) =>
      button(`${name}.${format} · ${number(pairs.length)} ${name === "pinned" ? "accepted" : "rejected"}`, null,
        () => download(`${name}.${format}`, FORMATS[format](pairs)), { class: "primary", id: `download-${name}` }))),
    isAwkward && h("p.quiet", null, "They are JSON Lines, because a spreadsheet could take some ids in a CSV file for formulas."),
    h("p", null, data.command ? "Then, in the folder that has the two files, run:" : "Then add these options to the next run:"),
    h("pre", { id: "command" }, `${data.command ?? ""} --pinned pinned.${format} --forbidden forbidden.${format}`.trim()
      .split(" ").map((word, place) => [place > 0 && " ", h("span", null, word)])),
    data.job === "audit" && h("p", null, "Its table “corrected_links” then holds your collection's links with these corrections."),
    h("p.quiet", null, "If your browser gives a file another name, such as “pinned (1)”, use that one."));
}
