"""What the layer contract in pyproject.toml cannot say about the source."""

import ast
import graphlib
import re

import grimp

from tests.harness import ROOT

SOURCE = ROOT / "src" / "deskhand"


def test_no_modules_import_each_other():
    """Imports inside functions and for type checkers count too."""
    graph = grimp.build_graph("deskhand", cache_dir=None)
    # The package holds the version, and names the API only for type checkers.
    modules = graph.modules - {"deskhand"}
    imports = {name: graph.find_modules_directly_imported_by(name) for name in modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) >= modules


def test_the_engine_names_no_toolkit_and_no_method_of_a_platform():
    names = r"gtk|\bqt|chromium|firefox|electron\b|libreoffice|at-?spi|xtest|xa11y"
    methods = r"\b(Action|Component|EditableText|Selection|Table|Text|Value)\.[A-Z][a-z]"
    files = [*(SOURCE / "engine").rglob("*.py"), *(SOURCE / "core").rglob("*.py")]
    assert len(files) > 50
    for path in files:
        assert not re.search(f"(?i:{names})|{methods}", path.read_text()), path


def test_every_module_says_what_it_is():
    texts = {path: path.read_text() for path in SOURCE.rglob("*.py")}
    assert [p for p, text in texts.items() if text and not ast.get_docstring(ast.parse(text))] == []
