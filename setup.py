"""Maps the top-level folders into the one package `keymatch`."""

from setuptools import find_packages, setup

FOLDERS = {
    "keymatch": "api",
    "keymatch.pipelines": "pipelines",
    "keymatch.transforms": "transforms",
    "keymatch.formats": "formats",
    "keymatch.storage": "storage",
    "keymatch.algorithms": "algorithms",
    "keymatch.schemas": "schemas",
}

setup(
    package_dir=FOLDERS,
    packages=[
        name
        for package, folder in FOLDERS.items()
        for name in (package, *(f"{package}.{child}" for child in find_packages(folder)))
    ],
    package_data={
        "keymatch": ["py.typed"],
        "keymatch.reporting": ["assets/*"],
        "keymatch.algorithms.matching": ["fitted.json", "translation/fitted.json"],
        "keymatch.algorithms.sentences": ["fitted.json"],
    },
)
