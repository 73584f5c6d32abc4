"""The store on disk: files that never change, and a numbered manifest that says which of them make up its state.

Every file's name starts with the generation that it was written for. Committing generation N is creating its manifest.
"""

import json
import os
import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from keymatch.schemas.errors import BusyError, StoreError
from keymatch.schemas.settings.options import settings_of
from keymatch.schemas.settings.reading import SIDES, Collection, ReadSettings
from keymatch.schemas.tables.ingest import FILES
from keymatch.storage import durable, files

FORMAT = 2
FOLDERS = "manifests", "texts", "tables", "cache"
_OUR_FILE = re.compile(rf"(?:{'|'.join(FOLDERS)})/(\d{{8}})(?:-[0-9a-f]{{24}})?\.[\w.]+")
_MANIFEST = re.compile(r"(\d{8})\.json")
_EMPTY: dict[str, Any] = {"run_id": None, "settings": {}, "segments": {}, "tables": {}, "cache": None}


@dataclass(frozen=True)
class Store:
    """One generation of a store; 0 is a store that does not exist yet."""

    location: str
    generation: int = 0
    run_id: str | None = None  # of the run that committed it
    is_reported: bool = True  # whether a run has published the changes up to here

    @classmethod
    def open(cls, location: str) -> "Store":
        store = cls(location, cls(location).latest_generation())
        if not store.generation:
            store._check_is_new()
            return store
        manifest = store.manifest()
        for name in sorted(files_of(manifest) - store.listing()):
            if not name.startswith("cache/"):
                store.check_is_latest()
                raise StoreError(f"the store {location} is damaged: {name} is missing; restore it from a backup")
        return cls(location, store.generation, manifest["run_id"], files.exists(store._own("reported")))

    def path(self, name: str) -> str:
        return files.join(self.location, *name.split("/"))

    def _own(self, extension: str) -> str:
        return self.path(f"manifests/{self.generation:08}.{extension}")

    def listing(self) -> set[str]:
        return {path[len(self.location) + 1 :].replace(os.sep, "/") for path in files.list_files(self.location)}

    def latest_generation(self) -> int:
        names = map(os.path.basename, files.list_files(self.path("manifests")))
        return max((int(found[1]) for found in map(_MANIFEST.fullmatch, names) if found), default=0)

    def _check_is_new(self) -> None:
        """A first run that crashed has left files of generation 1 at most."""
        for name in sorted(self.listing()):
            ours = _OUR_FILE.fullmatch(name)
            if ours and int(ours[1]) > 1:
                raise StoreError(f"the store {self.location} is damaged: it has no manifest; restore it from a backup")
            if not ours and name and not name.startswith(".") and not name.endswith("/"):
                self.check_is_latest()
                raise StoreError(f"{self.location} is no store, and holds other files, such as {name}")

    def check_is_latest(self) -> None:
        if self.latest_generation() != self.generation:
            raise self.overtaken()

    def overtaken(self) -> BusyError:
        return BusyError(f"another run has committed to {self.location} since this one began; run it again")

    def manifest(self) -> dict[str, Any]:
        if not self.generation:
            return _EMPTY
        content = files.read_if_present(self._own("json"))
        if content is None:
            raise self.overtaken()
        try:
            manifest = json.loads(content)
            if manifest["format"] > FORMAT:
                raise StoreError(
                    f"the store {self.location} was written by keymatch {manifest['version']}, in a newer format; "
                    "upgrade keymatch"
                )
            return {**manifest, **{key: manifest[key] for key in _EMPTY}}
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"the store's manifest {self._own('json')} is damaged; restore it from a backup") from None

    def read(self, name: str, columns: list[str] | None = None) -> pa.Table:
        with files.open_for_arrow(self.path(name)) as file:
            try:
                return pq.ParquetFile(file, page_checksum_verification=True).read(columns, use_threads=False)
            except (pa.ArrowException, OSError) as error:
                reason = " ".join(str(error).split())
                raise StoreError(f"the store's file {self.path(name)} cannot be read: {reason}") from None

    def table(self, table: str, schema: pa.Schema) -> pa.Table:
        name = self.manifest()["tables"].get(table)
        stored = [self.read(name, schema.names)] if name else []
        return pa.concat_tables([schema.empty_table(), *stored], promote_options="permissive").cast(schema)

    def files(self) -> pa.Table:
        """A file's `reading` ends in its id column. keymatch 0.1.0 kept that among the settings alone."""
        table, reading = self.table("files", FILES), settings_of(ReadSettings, self.manifest()["settings"])
        if not table["ids"].null_count:
            return table
        id_columns = {side: reading.applied_to(Collection(side, "")).id_column for side in SIDES}
        rows = zip(table["side"].to_pylist(), table["reading"].to_pylist(), strict=True)
        readings = [
            json.dumps([*old, id_columns[side]]) if len(old := json.loads(text)) == 3 else text for side, text in rows
        ]
        return table.set_column(
            FILES.get_field_index("reading"), FILES.field("reading"), pa.array(readings, pa.string())
        )

    def is_new(self, name: str) -> bool:
        """Whether the file is one of the next generation's."""
        return os.path.basename(name).startswith(self.new_name(""))

    def new_name(self, digest: str) -> str:
        return f"{self.generation + 1:08}-{digest}"

    def write(self, name: str, table: pa.Table) -> str:
        repeating = ["side", "segment", "source", "language", "group", "reading"]
        with durable.create(self.path(name)) as file:
            pq.write_table(
                table,
                file,
                compression="zstd",
                use_dictionary=repeating,
                write_statistics=False,
                write_page_checksum=True,
            )
        return name

    def successor(self, run_id: str | None) -> "Store | None":
        """The next generation, if that run has committed it."""
        following = Store(self.location, self.generation + 1, run_id, False)
        content = files.read_if_present(following._own("json"))
        return following if content and json.loads(content)["run_id"] == run_id else None

    def commit(self, manifest: dict[str, Any]) -> "Store":
        following = Store(self.location, self.generation + 1, manifest["run_id"], False)
        about = {"program": "keymatch", "format": FORMAT, "generation": following.generation}
        for folder in (*FOLDERS, ""):
            durable.sync_folder(self.path(folder))
        durable.create_if_absent(following._own("json"), json.dumps(about | manifest, indent=1).encode())
        if not self.successor(manifest["run_id"]):
            raise self.overtaken()
        # A very late run can create a manifest that has been there and gone.
        following.check_is_latest()
        return following

    def collect_garbage(self) -> None:
        """Safe beside any other run: once this generation has been the latest, no later manifest can name a file of
        it that this one does not."""
        self.check_is_latest()
        needed = files_of(self.manifest()) | {f"manifests/{self.generation:08}.{kind}" for kind in ("json", "reported")}
        ours = filter(None, map(_OUR_FILE.fullmatch, sorted(self.listing() - needed)))
        files.remove([self.path(name[0]) for name in ours if int(name[1]) <= self.generation])

    def mark_reported(self) -> None:
        if not files.exists(self._own("reported")):
            with durable.create(self._own("reported")) as file:
                file.write(b"The changes up to this generation have been published.\n")


def files_of(manifest: dict[str, Any]) -> set[str]:
    return {*manifest["segments"], *manifest["tables"].values(), *(manifest["cache"] or {}).get("files", ())}
