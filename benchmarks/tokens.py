"""What looking costs, in bytes and in GPT-2 tokens, beside a screenshot for each step.

    .venv/bin/python -m benchmarks.tokens

The tasks are scripted, with no model in the loop. The agent reads text views and diffs, and before
each action checks that what it is about to name has been shown to it.
"""

import functools
import json
import re
import sys

from tokenizers import Tokenizer

from benchmarks.tasks import TASKS, run_once
from benchmarks.tasks.agent import Agent
from deskhand.spec import COMMANDS
from deskhand.spec.shared import Diffing
from tests.harness import browser_launch, new_user

BUDGET = 4000
# Width times height over 750, Anthropic's published estimate, for the 1280x800 desktop.
SCREENSHOT_TOKENS = 1280 * 800 // 750
TEXT = ("--format", "text", "--max-tokens", str(BUDGET))


@functools.cache
def tokenizer():
    return Tokenizer.from_pretrained("openai-community/gpt2").compile()


def tokens(text):
    return len(tokenizer().encode(text).ids)


def text_of(user, *argv):
    done = user.run(*map(str, argv))
    assert done.returncode == 0, done.stdout
    return done.stdout.decode()


class Reader(Agent):
    def __init__(self, user, real_input):
        super().__init__(user, real_input)
        self.seen = []

    def use(self, pid):
        super().use(pid)
        # The first look at an app is a step for an agent with screenshots too.
        self.calls += 1
        self._look()

    def do(self, *argv):
        command = COMMANDS[argv[0]]
        if not (issubclass(command.type, Diffing)):
            data = super().do(*argv)
            self.seen.append(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
            return data
        if argv[0] == "menu":
            self._find_menu_item([label.strip() for label in argv[1].split(">")])
        elif argv[0] != "press" and not argv[1].startswith(("@", "--")):
            self._need(*argv[1].partition(":")[::2])
        self.calls += 1
        self.seen.append(text_of(self.user, *self._policy, *argv, *self._scope, "--diff", *TEXT))
        return None

    def _look(self, *root):
        self.seen.append(text_of(self.user, "snapshot", *(root or self._scope), *TEXT))

    def _line(self, role, text):
        pattern = rf"^[+~ ]*(?:{role}) .*{re.escape(text)}.*"
        found = re.findall(pattern, "\n".join(self.seen), re.MULTILINE | re.IGNORECASE)
        return found[-1] if found else None

    def _need(self, role, text):
        # A list or table is named by what is in it.
        roles = {"table": "row|table|outline", "listbox": "row|listbox"}.get(role, role)
        if not self._line(roles, text):
            # The app may still have been loading at the last look.
            locator = role + (f":{text}" if text else "")
            self.seen.append(text_of(self.user, "wait", "--element", locator, *self._scope))
            self._look()
        line = self._line(roles, text)
        assert line, f"the view never showed {role}:{text}\n{self.seen[-1]}"
        return line

    def _find_menu_item(self, labels):
        line = self._line("menuitem|menubutton", f'"{labels[0]}') or self._need(
            "menuitem", labels[0]
        )
        for label in labels[1:]:
            if "folded" not in line:
                # The toolkit fills this menu only once it is open, and `menu` will open it.
                return
            if not self._line("menuitem", f'"{label}'):
                self._look("--root", re.search(r"@\S+", line)[0])
            line = self._line("menuitem", f'"{label}') or ""


def samples():
    with new_user(desktop=True) as user:
        user.start("zenity", "--question")
        yield "zenity's question", 250, text_of(user, "snapshot", "--app", "zenity", *TEXT)
        user.end_children()
        user.start("zenity", "--list", "--column=Name", *(f"Row {n}" for n in range(1, 41)))
        yield "a 40-row list", 900, text_of(user, "snapshot", "--app", "zenity", *TEXT)
        app = ("--app", user.ok("launch", "gnome-calculator")["pid"])
        yield "the calculator", 1200, text_of(user, "snapshot", *app, *TEXT)
        yield "one key's diff", 200, text_of(user, "click", "button:7", *app, "--diff", *TEXT)
        page = user.folder / "links.html"
        page.write_text("".join(f"<p><a href=#{n}>Link {n}</a>" for n in range(1, 5001)))
        app = ("--app", user.ok(*browser_launch(user, "chromium", page.as_uri()))["pid"])
        user.ok("wait", *app, "--text", "Link 5000")
        yield "5,000 links", None, text_of(user, "snapshot", *app, *TEXT, "--timeout-ms", 30_000)


def main():
    met = True
    print("| view | bytes | limit | tokens |\n|---|---|---|---|")
    for name, limit, text in samples():
        size = len(text.encode())
        met &= size <= limit if limit else tokens(text) <= BUDGET
        print(f"| {name} | {size} | {limit or f'{BUDGET} tokens'} | {tokens(text)} |", flush=True)
    print("\n| task | steps | tokens | as screenshots |\n|---|---|---|---|")
    ours = theirs = 0
    for name in TASKS:
        agent, _ = run_once(name, Reader)
        cost, pictures = sum(map(tokens, agent.seen)), agent.calls * SCREENSHOT_TOKENS
        ours, theirs = ours + cost, theirs + pictures
        print(f"| {name} | {agent.calls} | {cost} | {pictures} |", flush=True)
    print(f"| all | | {ours} | {theirs} |\n\nratio: {ours / theirs:.3f}")
    return 0 if met and ours * 5 <= theirs else "A target was missed."


if __name__ == "__main__":
    sys.exit(main())
