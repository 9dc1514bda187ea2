"""The quick tier, as a plugin: ``pytest -p tests.quick``, which ``make quick`` runs.

It leaves out what is marked ``slow``, and what needs a browser, a wiki, a service of its own or a
package that the ``quick`` extra lacks. A test that is left in must keep to that, even where the
packages are installed.
"""

import re
import sys

HEAVY_FIXTURES = {"browser", "wiki"}
HEAVY_PACKAGES = {
    *("playwright", "axe_playwright_python", "distributed"),
    *("torch", "transformers", "onnx", "ctranslate2"),
    # It needs the system's OpenMP.
    "lightgbm",
}
_HEAVY_NAMES = "|".join([*HEAVY_PACKAGES, "Served", "Within", "MediaWiki"])
_HEAVY_FILE = re.compile(
    rf"^(?:from|import) .*\b(?:{_HEAVY_NAMES})\b|^pytestmark = pytest.mark.slow", re.MULTILINE
)


def pytest_ignore_collect(collection_path):
    """Judged by its text, since it may not be possible to import it."""
    if collection_path.match("tests/web"):
        return True
    if collection_path.match("test_*.py") and _HEAVY_FILE.search(
        collection_path.read_text("utf-8")
    ):
        return True
    return None


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if HEAVY_FIXTURES.isdisjoint(item.fixturenames) and not item.get_closest_marker("slow")
    ]


def _refuse_what_is_heavy(event, arguments):
    imports = event == "import" and arguments[0] in HEAVY_PACKAGES
    leaves = event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", "localhost")
    if imports or leaves:
        refusal = ModuleNotFoundError if imports else PermissionError
        raise refusal(f"The quick tier does without {arguments[0]}. Mark this test slow.")


def pytest_configure():
    sys.addaudithook(_refuse_what_is_heavy)
