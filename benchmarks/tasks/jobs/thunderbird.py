"""Jobs in Thunderbird, which is offline and has only local folders."""

import contextlib
import email
import email.policy
import json
import re
import shutil
import sqlite3

from benchmarks.tasks.mcp_agent import job, ref_in, step
from tests.harness import FIREFOX_OFFLINE, eventually

PREFERENCES = FIREFOX_OFFLINE | {
    "offline.autoDetect": False,
    "network.manage-offline-status": False,
    "mail.inappnotifications.enabled": False,
    "mail.provider.suppress_dialog_on_startup": True,
    "mail.shell.checkDefaultClient": False,
    "mailnews.start_page.enabled": False,
    "mail.accountmanager.accounts": "account1",
    "mail.accountmanager.defaultaccount": "account1",
    "mail.accountmanager.localfoldersserver": "server1",
    "mail.account.account1.server": "server1",
    "mail.account.account1.identities": "id1",
    "mail.server.server1.type": "none",
    "mail.server.server1.hostname": "Local Folders",
    "mail.server.server1.userName": "nobody",
    "mail.identity.id1.useremail": "ana@example.invalid",
    "mail.identity.id1.valid": True,
    "mail.identity.id1.draft_folder": "mailbox://nobody@Local%20Folders/Drafts",
}


def launch(agent):
    """Its folder of mailboxes."""
    profile = agent.folder / "profile"
    profile.mkdir()
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    agent.launch("thunderbird", "--offline", "--no-remote", "--profile", profile)
    return profile / "Mail" / "Local Folders"


@job("Thunderbird")
def thunderbird_draft(agent):
    """Write Bo a mail about the figures, attach them, and keep it as a draft."""
    figures = agent.folder / "figures Q3.csv"
    figures.write_text("month,total\nJuly,12\n")
    drafts = launch(agent) / "Drafts"
    agent.act("click", 'button="New Message"', wait_for='textfield="Subject"', timeout_ms=30_000)
    agent.steps(
        step("type", ref_id='textfield="To"', text="bo@example.invalid"),
        step("set-value", ref_id='textfield="Subject"', value="Figures for Q3"),
        step("click", ref_id='group="Message body"'),
        step("type-text", text="Hello Bo,\nthe figures are attached."),
        step("menu", path="File > Attach > File(s)"),
        step("choose-file", path=figures),
        step("menu", path="File > Save"),
    )
    eventually(lambda: drafts.exists() and drafts.read_bytes().rstrip().endswith(b"--"))
    draft = email.message_from_bytes(drafts.read_bytes(), policy=email.policy.default)
    assert (draft["To"], draft["Subject"]) == ("bo@example.invalid", "Figures for Q3")
    body = " ".join(draft.get_body().get_content().split())
    assert "<p>Hello Bo,</p> <p>the figures are attached.</p>" in body, body
    [attached] = draft.iter_attachments()
    assert attached.get_filename() == figures.name
    assert attached.get_content().splitlines() == figures.read_text().splitlines()


@job("Thunderbird")
def thunderbird_new_contact(agent):
    """Add Ada Byron to the address book, with her address at work."""
    book = launch(agent).parent.parent / "abook.sqlite"
    view = agent.call("press", combo="ctrl+shift+b", wait_for="button:New Contact")
    new = ref_in(view, 'button "New Contact"')
    form = agent.act("click", new, wait_for="textfield:First name", timeout_ms=30_000)
    agent.steps(
        step("set-value", ref_id=ref_in(form, '"First name"'), value="Ada"),
        step("set-value", ref_id=ref_in(form, '"Last name"'), value="Byron"),
        step("set-value", ref_id=ref_in(form, 'textfield "Email'), value="ada@example.invalid"),
        step("select", ref_id=ref_in(form, 'combobox "Type"'), value="Work"),
        step("click", ref_id=ref_in(form, 'button "Save"')),
    )

    def cards():
        # The app holds a lock on the book.
        for file in book.parent.glob("abook.sqlite*"):
            shutil.copy(file, agent.folder)
        with contextlib.closing(sqlite3.connect(agent.folder / book.name)) as copy:
            return copy.execute("select value from properties where name = '_vCard'").fetchall()

    [(card,)] = eventually(cards)
    assert "N:Byron;Ada;;;" in card.split(), card
    assert re.search(r"^EMAIL;.*TYPE=work.*:ada@example\.invalid", card, re.MULTILINE), card
