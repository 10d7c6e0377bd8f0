"""Jobs in apps that keep records: accounts, passwords and a database."""

import contextlib
import datetime
import sqlite3
import subprocess
from xml.etree import ElementTree

from benchmarks.tasks.mcp_agent import job, ref_in, step
from tests.harness import eventually

ACCOUNTS = """<?xml version="1.0"?>
<homebank v="1.4" d="050602">
<properties title="Home" curr="1"/>
<cur key="1" flags="0" iso="USD" name="US Dollar" symb="$" syprf="1" dchar="." gchar="," frac="2"/>
<account key="1" pos="1" type="1" curr="1" name="Checking" initial="1000"/>
<account key="2" pos="2" type="1" curr="1" name="Savings" initial="0"/>
<pay key="1" name="Grocer and Sons"/>
<pay key="2" name="Grocer"/>
<cat key="1" name="Food"/>
</homebank>
"""
PASSWORD = "correct horse"


@job("HomeBank")
def homebank_add_transaction(agent):
    """Book 42.50 to Grocer by debit card from Savings on 4 March 2025, under Food, and save."""
    path = agent.folder / "home.xhb"
    path.write_text(ACCOUNTS)
    agent.launch("homebank", path)
    agent.act("click", 'button="Add"', wait_for='textfield="Date:"')
    agent.steps(
        step("set-value", ref_id='textfield="Date:"', value="2025-03-04"),
        step("set-value", ref_id='incrementor="Amount:"', value="-42.50"),
        step("set-value", ref_id='textfield="Account:"', value="Savings"),
        step("select", ref_id='combobox="Payment:"', value="Debit card"),
        step("set-value", ref_id='textfield="Payee:"', value="Grocer"),
        step("set-value", ref_id='textfield="Category:"', value="Food"),
        step("click", ref_id='button="Add"'),
        step("click", ref_id='button="Close"'),
        step("menu", path="File > Save"),
    )
    eventually(lambda: "<ope " in path.read_text())
    [booked] = ElementTree.parse(path).iter("ope")
    assert datetime.date.fromordinal(int(booked.get("date"))) == datetime.date(2025, 3, 4)
    fields = [booked.get(name) for name in ("amount", "account", "paymode", "payee", "category")]
    assert fields == ["-42.5", "2", "6", "2", "1"], fields


@job("HomeBank")
def homebank_new_account(agent):
    """Open a credit card account called Visa, at Harbour Bank, which starts 120.75 in debt."""
    path = agent.folder / "home.xhb"
    path.write_text(ACCOUNTS)
    agent.launch("homebank", path)
    agent.call("menu", path="Manage > Accounts", wait_for='textfield="Institution:"')
    name = ref_in(agent.act("click", 'button="Add"', wait_for='button="OK"'), "textfield")
    agent.steps(step("set-value", ref_id=name, value="Visa"), step("click", ref_id='button="OK"'))
    agent.steps(
        step("select", ref_id="table", value="Visa"),
        step("select", ref_id='combobox="Type:"', value="Credit card"),
        step("set-value", ref_id='textfield="Institution:"', value="Harbour Bank"),
        step("set-value", ref_id='incrementor="Start balance:"', value="-120.75"),
        step("click", ref_id='button="Close"'),
        step("menu", path="File > Save"),
    )
    eventually(lambda: "Visa" in path.read_text())
    keys = ("name", "type", "bankname", "initial")
    found = [list(map(each.get, keys)) for each in ElementTree.parse(path).iter("account")]
    others = [["Checking", "1", None, "1000"], ["Savings", "1", None, "0"]]
    assert sorted(found) == [*others, ["Visa", "4", "Harbour Bank", "-120.75"]], found


def keepass(*words, typed=PASSWORD):
    command = ["keepassxc-cli", *words]
    return subprocess.run(command, input=f"{typed}\n", capture_output=True, text=True).stdout


@job("KeePassXC")
def keepassxc_add_entry(agent):
    """Add a login for the library, which expires at noon on 4 March 2031."""
    path = agent.folder / "logins.kdbx"
    keepass("db-create", "-p", "-t", "100", path, typed=f"{PASSWORD}\n{PASSWORD}")
    agent.launch("keepassxc", path)
    agent.steps(
        step("set-value", ref_id="textfield", within='group="Password field"', value=PASSWORD),
        step("click", ref_id='button="Unlock"'),
        step("click", ref_id="button:New Entry"),
    )
    agent.steps(
        step("set-value", ref_id='textfield="Title field"', value="Library"),
        step("set-value", ref_id='combobox="Username field"', value="ada"),
        step("set-value", ref_id="textfield", within='group="Password field"', value="s3cret!"),
        step("check", ref_id='checkbox="Toggle expiration"'),
        step("set-value", ref_id='incrementor="Expiration field"', value="2031-03-04 12:00"),
        step("click", ref_id='button="OK"'),
    )
    exported = eventually(lambda: "Library" in (xml := keepass("export", path)) and xml)
    [entry] = ElementTree.fromstring(exported).iter("Entry")
    strings = {each.findtext("Key"): each.findtext("Value") for each in entry.iter("String")}
    assert (strings["UserName"], strings["Password"]) == ("ada", "s3cret!")
    assert entry.findtext("Times/Expires") == "True"
    assert entry.findtext("Times/ExpiryTime") == "2031-03-04T12:00:00Z"


@job("KeePassXC")
def keepassxc_new_database(agent):
    """Make a database called Family, with this password, and keep it as family.kdbx."""
    path = agent.folder / "family.kdbx"
    agent.launch("keepassxc")
    agent.act("click", 'button="Create new database"', wait_for='button="Continue"')
    agent.steps(
        step("set-value", ref_id='textfield="Database name field"', value="Family"),
        step("click", ref_id='button="Continue"'),
    )
    # The app computes for a second before it turns this page.
    assert agent.act("click", 'button="Continue"').splitlines()[-1] != "no change"
    agent.steps(
        step("set-value", ref_id='textfield="Enter password:"', value=PASSWORD),
        step("set-value", ref_id='textfield="Confirm password:"', value=PASSWORD),
        step("click", ref_id='button="Done"'),
        step("choose-file", path=path),
    )
    eventually(lambda: path.exists() and "Name: Family" in keepass("db-info", path))


@job("KeePassXC")
def keepassxc_security_settings(agent):
    """Have the clipboard cleared after 25 seconds, and databases locked after 10 idle minutes."""
    settings = agent.config / "keepassxc" / "keepassxc.ini"
    agent.launch("keepassxc")
    pages = ref_in(agent.call("menu", path="Tools > Settings"), r"listbox \d+x1")
    agent.act("select", pages, value="Security")
    agent.steps(
        step("set-value", ref_id="incrementor:Clipboard clear", value="25 sec"),
        step("check", ref_id="checkbox:Lock databases after inactivity"),
        step("set-value", ref_id="incrementor:Database lock timeout", value="600"),
        step("click", ref_id='button="OK"'),
    )
    wanted = {"ClearClipboardTimeout=25", "LockDatabaseIdle=true", "LockDatabaseIdleSeconds=600"}
    eventually(lambda: settings.exists() and wanted <= set(settings.read_text().split()))


@job("DB Browser for SQLite")
def sqlitebrowser_edit_rows(agent):
    """In the table of parts, Nut is now Wing nut with 25 in stock, and Washer is gone."""
    path = agent.folder / "shop.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("""
            create table customers(id integer primary key, name text);
            create table parts(id integer primary key, name text, stock integer);
            insert into parts values (1, 'Bolt', 10), (2, 'Nut', 20), (3, 'Washer', 30);""")
        agent.launch("sqlitebrowser", path)
        view = agent.steps(
            # Otherwise the toolbar has no room for Delete Record.
            step("maximize"),
            step("click", ref_id='tab="Browse Data"'),
            step("select", ref_id='combobox="Table:"', value="parts"),
        )
        table = ref_in(view, r"table 3x")
        agent.steps(
            step("set-value", ref_id='cell="Nut"', value="Wing nut"),
            step("set-value", ref_id='cell="20"', value="25"),
            step("select", ref_id=table, value="Washer"),
            step("click", ref_id='button="Delete Record"'),
            step("click", ref_id='button="Write Changes"'),
        )
        wanted = [(1, "Bolt", 10), (2, "Wing nut", 25)]
        eventually(lambda: database.execute("select * from parts").fetchall() == wanted)


@job("DB Browser for SQLite")
def sqlitebrowser_import_csv(agent):
    """Import sales.csv, which has semicolons and a heading, as the table `summer`."""
    path, sales = agent.folder / "shop.db", agent.folder / "sales.csv"
    sales.write_text("month;total\nJuly;12\nAugust;15\n")
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("create table parts(name text)")
        agent.launch("sqlitebrowser", path)
        agent.steps(step("menu", path="Table from CSV file"), step("choose-file", path=sales))
        agent.steps(
            step("set-value", ref_id='textfield="Table name"', value="summer"),
            step("select", ref_id='combobox="Field separator"', value=";"),
            step("check", ref_id='checkbox="Column names in first line"'),
            step("click", ref_id='button="OK"'),
            step("menu", path="File > Write Changes"),
        )
        eventually(lambda: database.execute("pragma table_info(summer)").fetchall())
        rows = database.execute("select month, total from summer").fetchall()
        assert rows == [("July", 12), ("August", 15)]


@job("DB Browser for SQLite")
def sqlitebrowser_create_table(agent):
    """Add a table of orders, with `id` as its key, and a `total` that is a real and never null."""
    path = agent.folder / "shop.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript("create table parts(name text)")
        agent.launch("sqlitebrowser", path)
        agent.call("menu", path="Edit > Create Table", wait_for='button="Add"')
        agent.steps(
            step("set-value", ref_id='textfield="Table"', value="orders"),
            step("click", ref_id='button="Add"'),
            step("type-text", text="id\n"),
            step("click", ref_id='button="Add"'),
            step("type-text", text="total\n"),
        )
        agent.steps(
            step("check", ref_id="outline", cell="D1"),
            step("set-value", ref_id="outline", cell="B2", value="REAL"),
            step("check", ref_id="outline", cell="C2"),
            step("click", ref_id='button="OK"'),
            step("menu", path="File > Write Changes"),
        )
        columns = eventually(lambda: database.execute("pragma table_info(orders)").fetchall())
        assert columns == [(0, "id", "INTEGER", 0, None, 1), (1, "total", "REAL", 1, None, 0)]
