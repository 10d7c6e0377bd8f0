"""Office jobs' files: writing those that a job starts from, and reading what it saved."""

import contextlib
import subprocess
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from benchmarks.tasks import mcp_agent
from benchmarks.tasks.suite import QUIET_OFFICE, attribute
from tests.harness import eventually

_PREFIXES = {
    "office": "office",
    "text": "text",
    "table": "table",
    "style": "style",
    "draw": "drawing",
    "presentation": "presentation",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}
# Each read of an office suite's window is of thousands of objects, which a busy machine draws out.
PATIENT = {"timeout_ms": 90_000}
_STYLES = """<style:style style:name="NewPage" style:family="paragraph">
<style:paragraph-properties fo:break-before="page"/></style:style>"""


def step(action, **arguments):
    return mcp_agent.step(action, **PATIENT | arguments)


def _write(path, kind, body):
    names = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in _PREFIXES.items()
    )
    path.write_text(
        f'<?xml version="1.0"?><office:document {names} office:version="1.3" '
        f'office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:automatic-styles>{_STYLES}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )
    return path


def write_sheet(path, rows):
    def cell(value):
        number = f' office:value-type="float" office:value="{value}"'
        kind = "" if isinstance(value, str) else number
        return f"<table:table-cell{kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return _write(path, "spreadsheet", f'<table:table table:name="Data">{body}</table:table>')


def write_text(path, pages):
    """Each page is a list of paragraphs."""
    new_page = ' text:style-name="NewPage"'
    body = "".join(
        f"<text:p{new_page if number and not index else ''}>{escape(text)}</text:p>"
        for number, page in enumerate(pages)
        for index, text in enumerate(page)
    )
    return _write(path, "text", body)


def write_slides(path, slides):
    """Each slide is a title and a line of text."""

    def frame(kind, top, text):
        return (
            f'<draw:frame presentation:class="{kind}" presentation:style-name="Default-{kind}" '
            f'svg:x="2cm" svg:y="{top}cm" svg:width="22cm" svg:height="3cm">'
            f"<draw:text-box><text:p>{escape(text)}</text:p></draw:text-box></draw:frame>"
        )

    body = "".join(
        f"<draw:page>{frame('title', 1, title)}{frame('subtitle', 6, text)}</draw:page>"
        for title, text in slides
    )
    return _write(path, "presentation", body)


def write_pdf(path, pages):
    """Each page is a list of lines."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        text = "BT /F 14 Tf 20 TL 72 760 Td " + "".join(f"({line})' " for line in lines) + "ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>>\nstream\n{text}\nendstream",
        ]
    body, places = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    path.write_text(
        f"{body}xref\n0 {size}\n{places}trailer\n<</Size {size}/Root 1 0 R>>\n"
        f"startxref\n{len(body)}\n%%EOF\n"
    )
    return path


def open_in_office(agent, path):
    """Without the first-run dialogs, which differ from version to version."""
    config = agent.config / "libreoffice/4/user"
    config.mkdir(parents=True, exist_ok=True)
    (config / "registrymodifications.xcu").write_text(QUIET_OFFICE)
    return agent.launch("soffice", "--norestore", "--nologo", path)


def saved(path):
    """A flat file, once LibreOffice has written it."""

    def read():
        with contextlib.suppress(OSError, ElementTree.ParseError):
            root = ElementTree.parse(path).getroot()
            return root.find("{*}meta") is not None and [root]

    return eventually(read)[0]


def text_of(element):
    return "\n".join("".join(each.itertext()) for each in element.findall(".//{*}p"))


def cells_of(table):
    """The cell elements of each row that has content."""
    rows = (
        [
            cell
            for cell in row
            if len(cell)
            for _ in range(int(attribute(cell, "number-columns-repeated") or 1))
        ]
        for row in table.findall("{*}table-row")
    )
    return [row for row in rows if row]


def texts_of(table):
    return [list(map(text_of, row)) for row in cells_of(table)]


def styles_with(root, name, value):
    return {
        attribute(style, "name")
        for style in root.findall(".//{*}style")
        if any(attribute(properties, name) == value for properties in style)
    }


def styled(root, name, value):
    """The texts of the body whose own style has this property."""
    styles, body = styles_with(root, name, value), root.find("{*}body")
    return ["".join(e.itertext()) for e in body.iter() if attribute(e, "style-name") in styles]


def pdf_pages(path):
    """The text of each page, once the file is whole."""
    eventually(lambda: path.exists() and path.read_bytes().rstrip().endswith(b"%%EOF"))
    text = subprocess.run(
        ["pdftotext", path, "-"], capture_output=True, text=True, check=True
    ).stdout
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]
