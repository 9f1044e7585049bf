"""The notebooks link to each other and to ../docs. A copy of them must not point to what is not beside it."""

import re
from collections.abc import Callable, Collection

import nbformat

_LINK = re.compile(r"\[([^\]]+)\]\((\.\./docs/[\w-]+\.md|\d[\w-]*\.ipynb)(#[\w-]+)?\)")


def for_copies(notebook: nbformat.NotebookNode, beside: Collection[str], with_docs: bool) -> None:
    """For a folder that holds the notebooks named in `beside`, and perhaps docs/."""

    def rewritten(link: re.Match[str]) -> str:
        text, target, anchor = link.groups("")
        if target.endswith(".ipynb"):
            return link[0] if target in beside else text
        page = target.removeprefix("../")
        return f"[{text}]({page}{anchor})" if with_docs else f"{text} (`{page}`)"

    _rewrite(notebook, rewritten)


def for_page(notebook: nbformat.NotebookNode, on_page: Collection[str]) -> None:
    """On the page, each notebook that ran is a section."""

    def rewritten(link: re.Match[str]) -> str:
        name = link[2].removesuffix(".ipynb")
        return f"[{link[1]}](#{name})" if name in on_page else link[1]

    _rewrite(notebook, rewritten)


def _rewrite(notebook: nbformat.NotebookNode, rewritten: Callable[[re.Match[str]], str]) -> None:
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _LINK.sub(rewritten, cell.source)
