"""Random histories of a store, against a plain model of which records survive."""

import contextlib
import errno
import os
import random
import shutil
from pathlib import Path

import pytest

import keymatch
from keymatch.schemas.errors import BusyError
from keymatch.storage import durable, files
from keymatch.storage.store import Store
from landing import Landing, abstract, before_each_write, document, state_of
from support import without_sources

SIDES = {"documents": document, "abstracts": abstract}


class History:
    def __init__(self, folder, seed):
        self.landing, self.random = Landing(folder), random.Random(seed)
        self.texts, self.downstream, self.deleting = {}, set(), []
        self.unused = {side: self.random.sample(range(60), 60) for side in SIDES}
        self.add(30)

    def deliver(self, **rows):
        self.landing.deliver(f"day{self.landing.clock}", **rows)
        self.texts |= {row["id"]: row["text"] for own in rows.values() for row in own}

    def add(self, count=3):
        self.deliver(**{side: [make(self.unused[side].pop()) for _ in range(count)] for side, make in SIDES.items()})

    def replace(self):
        name = self.random.choice(sorted(name for name in self.texts if name[0] == "d"))
        self.deliver(documents=[document(self.unused["documents"].pop()) | {"id": name}])

    def rename(self):
        path = self.random.choice(sorted(self.landing.folder.glob("[da]*s/*.jsonl")))
        path.rename(path.with_stem(f"{path.stem}-moved"))

    def delete(self):
        name = self.random.choice(sorted(self.texts))
        self.deleting.append(f"{'document' if name[0] == 'd' else 'abstract'}={name}")
        del self.texts[name]

    def damage(self):
        path = self.random.choice(sorted(Path(self.landing.store, "cache").iterdir()))
        with path.open("r+b") as file:
            file.seek(self.random.randrange(path.stat().st_size))
            file.write(self.random.randbytes(32))
        self.add(1)

    def kill(self):
        """No write succeeds from some write to the store on. The cache may then be deleted, too."""
        self.add(1)
        writes = [self.random.randrange(1, 24)]

        def fail(call):
            writes[0] -= "/store/" in call
            if writes[0] <= 0:
                raise OSError(errno.EIO, "killed")

        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(OSError):
            before_each_write(patch.setattr, fail)
            self.run()
        state_of(self.landing.store)
        if self.random.random() < 0.5:
            shutil.rmtree(Path(self.landing.store, "cache"))

    def retry(self):
        self.add(1)
        self.run("--direct_runner_bundle_repeat=1")

    def rival(self):
        """Another run commits first, as it can where there are no locks."""
        self.add(1)
        create = durable.create_if_absent

        def rival_first(path, content):
            patch.setattr(durable, "create_if_absent", create)
            other = Landing(self.landing.folder)
            other.output += "-rival"
            self.run(landing=other)
            create(path, content)

        with pytest.MonkeyPatch.context() as patch, pytest.raises(BusyError):
            patch.setattr(files, "exclusive", lambda folder: contextlib.nullcontext())
            patch.setattr(durable, "create_if_absent", rival_first)
            self.run()

    def run(self, *beam_arguments, landing=None, **settings):
        landing = landing or self.landing
        landing.ingest(*beam_arguments, delete=self.deleting, **settings)
        self.deleting = []
        for change, *pair in landing.changes():
            assert (tuple(pair) in self.downstream) == (change == "removed")
            self.downstream ^= {tuple(pair)}
        assert state_of(landing.store) == (self.texts, landing.links()) == (self.texts, self.downstream)


@pytest.mark.parametrize("seed", range(int(os.environ.get("KEYMATCH_HISTORIES", 2))))
def test_changes_replay_to_the_matches_and_a_full_pass_is_match(tmp_path, seed):
    history = History(tmp_path, seed)
    history.run()
    events = [history.add, history.replace, history.rename, history.delete]
    events += [history.damage, history.kill, history.retry, history.rival]
    for event in history.random.sample(events, len(events)) + history.random.sample(events, 2):
        event()
        history.run()
        assert Store.open(history.landing.store).is_reported

        # On a copy, so that the store's own passes stay incremental.
        copy = tmp_path / "copy"
        shutil.rmtree(copy, ignore_errors=True)
        full = keymatch.ingest(shutil.copytree(history.landing.store, copy), rebuild_after=0)
        sides = ({name: text for name, text in sorted(history.texts.items()) if name[0] == side[0]} for side in SIDES)
        assert without_sources(full.to_pylist()) == without_sources(keymatch.match(*sides, language="en").to_pylist())
