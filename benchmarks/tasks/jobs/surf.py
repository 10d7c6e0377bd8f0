"""Jobs in surf, a WebKitGTK browser, on a site of its own on loopback."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.tasks.mcp_agent import job, step
from benchmarks.tasks.suite import holds

PAGES = {
    "/": "<title>Club</title><h1>Rowing club</h1><a href=/join>Become a member</a>",
    "/join": """<title>Join</title><form method=post>
<p><label>Name <input name=name></label>
<p><label>Age <input name=age type=number></label>
<p><label>Boat <select name=boat><option>Single<option>Pair<option>Eight</select></label>
<p><label>Notes <textarea name=notes></textarea></label>
<p><label><input name=swims type=checkbox> I can swim</label>
<p><button>Apply</button></form>""",
}


@contextlib.contextmanager
def site(saved):
    """Its address. It saves the form that is posted."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(PAGES.get(self.path, ""))

        def do_POST(self):
            saved.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply("<title>Welcome</title>Thank you")

        def reply(self, page):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@job("surf")
def surf_apply_for_membership(agent):
    """Sign Ann Lee up for the eight. She is 34, can swim, and rows on Sundays."""
    saved = agent.folder / "application"
    with site(saved) as address:
        agent.launch("surf", address)
        agent.act("click", "link:Become a member", timeout_ms=30_000)
        agent.steps(
            step("set-value", ref_id='textfield="Name"', value="Ann Lee", timeout_ms=30_000),
            step("set-value", ref_id='textfield="Age"', value="34"),
            step("select", ref_id='combobox="Boat"', value="Eight"),
            step("set-value", ref_id='textfield="Notes"', value="Sundays"),
            step("check", ref_id='checkbox="I can swim"'),
            step("click", ref_id='button="Apply"'),
        )
        holds(saved, "name=Ann+Lee&age=34&boat=Eight&notes=Sundays&swims=on")
