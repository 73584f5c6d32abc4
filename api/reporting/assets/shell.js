// What every report has: the head, a searchable list, the chosen entry, and keys.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

// Strings become text nodes, so that nothing in a user's text can be markup. "--name" sets a style variable.
function h(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("--")) node.style.setProperty(key, value);
    else if (key.startsWith("on")) node[key] = value;
    else if (value != null) node.setAttribute(key, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const button = (label, key, onclick, properties) =>
  h("button", { type: "button", onclick, ...properties }, label, key && h("kbd", null, key));

// The second click of a double-click would land on a button of the next pair, unseen.
const singleClick = (action) => (event) => { if (event.detail < 2) action(); };

// A browser may refuse to store anything, or be full.
const storage = {
  keys() {
    try { return Object.keys(localStorage); } catch { return []; }
  },
  get(key) {
    try { return JSON.parse(localStorage.getItem(key)); } catch { return null; }
  },
  set(key, value) {
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, JSON.stringify(value));
      return true;
    } catch { return false; }
  },
};

function notify(...content) {
  return byId("notices").appendChild(h("p.notice", { role: "alert" }, content));
}

// A piece is [text, mark]: nothing for plain text, "word" for a shared word, else the numbers of its concepts.
const marked = (pieces) => pieces.map(([text, mark], place) => {
  // A line break before a small letter comes from the page's width, not from the author.
  const following = pieces[place + 1]?.[0][0] ?? " ";
  const flowing = (text + following).replace(/\r?\n(?=\p{Ll})/gu, " ").slice(0, -1);
  return mark ? h(mark === "word" ? "mark.word" : "mark", { "data-concept": mark }, flowing) : flowing;
});
const plain = (pieces) => (pieces ?? []).map(([text]) => text).join("");

// Pointing at a concept lights its occurrences within `scope`; each click goes to the next one.
function conceptButtons(concepts, scope, weights) {
  return h("div.chips", null, concepts.map((concept, place) => {
    const marks = () => scope.querySelectorAll(`mark[data-concept~="${place + 1}"]`);
    const light = (on) => () => marks().forEach((mark) => mark.classList.toggle("lit", on));
    let clicks = 0;
    return h("button.chip", {
      type: "button", dir: "auto", "--share": weights?.[place] ?? 0,
      onmouseenter: light(true), onfocus: light(true), onmouseleave: light(false), onblur: light(false),
      onclick: () => marks()[clicks++ % marks().length]?.scrollIntoView({ block: "center" }),
    }, concept);
  }));
}

// Case, accents, and the typesetter's quotes and dashes make no difference to a search.
const folded = (text) => text.replace(/[‘’‚ʼ´`]/g, "'").replace(/[“”„«»]/g, '"').replace(/\p{Pd}/gu, "-")
  .normalize("NFKD").replace(/\p{M}/gu, "").replace(/\s+/g, " ").toLowerCase();
const hasAll = (text, words) => words.every((word) => text.includes(word));

// Words in double quotes are one phrase.
const searchWords = (query) => (folded(query).match(/"[^"]*"|[^ "]+/g) ?? [])
  .map((word) => word.replace(/^["' ]+|["' ]+$/g, "")).filter(Boolean);

// `view` gives an item's row, its detail and the words to search. It may also give the `names` that a search finds it
// by first, a further filter `passes`, `furtherItems` that are not in the list, and `mark` to update a row.
class Browser {
  constructor(view) {
    this.view = view;
    this.byItem = new Map();
    this.entries = data.items.map((item) => this.entryOf(item));
    this.further = [];
    byId("list").append(...this.entries.map((entry) => entry.row));
    byId("search").oninput = () => this.filter(null);
  }

  entryOf(item) {
    if (!this.byItem.has(item)) {
      const entry = { item, place: this.byItem.size };
      entry.row = h("li", { id: `entry-${entry.place}`, role: "option", onclick: () => this.choose(entry) }, this.view.row(item));
      this.byItem.set(item, entry);
    }
    return this.byItem.get(item);
  }

  // With null, a new search chooses the entry.
  filter(preferred = this.current) {
    const words = searchWords(byId("search").value), textOf = (parts) => folded(parts.flat(Infinity).filter(Boolean).join(" "));
    const further = new Set([...(this.view.furtherItems?.(words) ?? []).map((item) => this.entryOf(item)), preferred]);
    this.further.forEach((entry) => entry.row.remove());
    this.further = [...further].filter((entry) => entry?.place >= this.entries.length);
    this.further.forEach((entry) => byId("list").append(entry.row));
    const all = [...this.entries, ...this.further];
    for (const entry of all) {
      const fits = !words.length || hasAll((entry.words ??= textOf(this.view.words(entry.item))), words);
      entry.row.hidden = !fits || !(this.view.passes?.(entry.item) ?? true);
      this.view.mark?.(entry);
    }
    this.visible = all.filter((entry) => !entry.row.hidden);
    byId("found").textContent = this.visible.length < all.length ? `${number(this.visible.length)} found.` : "";
    const names = ({ item }) => (this.view.names?.(item) ?? []).filter(Boolean);
    const named = () => this.visible.find((entry) => names(entry).map(folded).includes(words.join(" "))) ??
      this.visible.find((entry) => hasAll(textOf(names(entry)), words));
    const wanted = preferred ?? (words.length ? named() : this.current);
    this.choose(this.visible.includes(wanted) ? wanted : this.visible[0]);
  }

  choose(entry) {
    const list = byId("list"), detail = byId("detail");
    this.current?.row.removeAttribute("aria-selected");
    this.current = entry;
    if (detail.contains(document.activeElement)) list.focus({ preventScroll: true });
    const nothing = h("p.empty", null, byId("search").value || this.entries.length ? "Nothing fits the search." : "There is nothing to show.");
    detail.replaceChildren(entry ? this.view.detail(entry.item) : nothing);
    if (!entry) return;
    entry.row.setAttribute("aria-selected", "true");
    list.setAttribute("aria-activedescendant", entry.row.id);
    // Only the list scrolls to its row: scrollIntoView would move the page too.
    const row = entry.row.getBoundingClientRect(), frame = list.getBoundingClientRect();
    list.scrollTop += Math.min(row.top - frame.top, 0) + Math.max(row.bottom - frame.bottom, 0);
    if (detail.getBoundingClientRect().top < 0) detail.scrollIntoView();
    this.view.onChoose?.(entry);
  }

  move(step) {
    this.choose(this.visible[this.visible.indexOf(this.current) + step] ?? this.current);
  }
}

// Each of `keys` is [names, meaning, action].
function bindKeys(browser, keys) {
  keys = [
    [["j", "ArrowRight"], "Next entry", () => browser.move(1)],
    [["k", "ArrowLeft"], "Previous entry", () => browser.move(-1)],
    ...keys,
    [["/"], "Search; Enter or Esc goes back to the list", () => byId("search").select()],
    [["?"], "This help", () => byId("help").showModal()],
  ];
  const arrows = { ArrowRight: "→", ArrowLeft: "←" }, inList = { ArrowDown: "j", ArrowUp: "k" };
  for (const [names, meaning] of keys) {
    byId("keys").append(h("dt", null, names.map((name) => h("kbd", null, arrows[name] ?? name))), h("dd", null, meaning));
  }
  byId("open-help").onclick = () => byId("help").showModal();
  document.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input")) {
      if (!["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      byId("list").focus({ preventScroll: true });
      return;
    }
    if (event.target.matches("select")) return;
    const key = (event.target === byId("list") && inList[event.key]) || (event.key.length > 1 ? event.key : event.key.toLowerCase());
    const [names, , action] = keys.find(([names]) => names.includes(key)) ?? [];
    if (!action) return;
    event.preventDefault();
    // A key that is held down may move, but must not decide.
    if (!event.repeat || names.includes("j") || names.includes("k")) action(key);
  };
}

function showTable({ title, table, total, columns, rows }) {
  return h("details", null,
    h("summary", null, `${title}: ${number(total)}`),
    rows.length < total && h("p.quiet", null, `These are the first ${rows.length}. The result's table “${table}” has all.`),
    h("div.scrolling", null, h("table", null,
      h("tr", null, columns.map((name) => h("th", null, name.replaceAll("_", " ")))),
      rows.map((row) => h("tr", null, row.map((cell) => h("td", null, cell)))))));
}

function showHead() {
  document.title = `${data.name} · keymatch ${data.job}`;
  byId("heading").append(h("span.quiet", null, `keymatch ${data.job} `), data.name);
  byId("provenance").textContent = `${data.inputs.join(" and ")} · run of ${when(data.finished)} · version ${data.version}`;
  byId("figures").append(...data.figures.map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, number(value)))));
  byId("selection").textContent = data.selection;
  byId("listings").append(...data.listings.map(showTable));
  data.notices.forEach((text) => notify(text));

  const root = document.documentElement;
  root.dataset.theme = storage.get("keymatch:theme") ?? "";
  byId("theme").onclick = () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    storage.set("keymatch:theme", (root.dataset.theme = isDark ? "light" : "dark"));
  };
}

// A copy of the page, or a tab left open, outlives its result. It finds out once a later run's report is opened.
function watchForLaterRuns() {
  const key = `keymatch:latest:${data.folder}`;
  let notice;
  const check = () => {
    const latest = storage.get(key);
    if (latest > data.finished) notice ??= notify(`This report is out of date: the run of ${when(latest)} has replaced its result.`);
    else if (latest !== data.finished) storage.set(key, data.finished);
  };
  check();
  addEventListener("storage", check);
}

showHead();
watchForLaterRuns();
