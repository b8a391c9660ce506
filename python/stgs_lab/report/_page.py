"""Fills a template that extends `page.html`."""

from pathlib import Path

import jinja2

from stgs_lab import __version__


def write_page(path: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(version=__version__, **values)
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
