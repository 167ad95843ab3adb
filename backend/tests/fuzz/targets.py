"""The Python fuzz targets. Each is a module beside this one, with `seeds()` and `check(data)`."""

from pathlib import Path

FOUND = Path(__file__).parent / "found"
# The packages whose coverage guides each one. `bundles` is too slow to gain from any.
TARGETS = {
    "archives": ["tunediff.engine.formats"],
    "bundles": [],
    "configs": [
        "tunediff.engine.formats.config",
        "tunediff.engine.facts.config",
        "tunediff.engine.editors",
    ],
    "redactor": ["tunediff.engine.formats.redact"],
}
