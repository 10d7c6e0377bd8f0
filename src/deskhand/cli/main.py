"""Command-line entry point: parses the words, runs the command and prints the envelope."""

import os
import sys
from collections.abc import Mapping, Sequence

from deskhand import __version__
from deskhand.cli.output import INTERRUPTED, print_line
from deskhand.cli.parser import CommandLine
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import call_handler, failure, render, run, success
from deskhand.spec.model import Spec
from deskhand.spec.shared import Reported
from deskhand.spec.validation import UsageError, validate


def main(argv: Sequence[str] | None = None) -> int:
    line = CommandLine()
    clock = Deadline(0)
    try:
        words = sys.argv[1:] if argv is None else argv
        if sys.platform != "win32" and list(words) == ["--for-libdeskhand"]:
            from deskhand.cli.library import serve

            return serve(perform)
        line.parse(words)
        if line.options.get("version"):
            return _print(f"deskhand {__version__}", 0)
        if line.command and not line.options.get("help") and _is_for_a_person(line, argv):
            from deskhand.cli.terminal import attend

            return attend(Caller(line.options, os.environ), line.command, line.args)
        if line.command is None or line.options.get("help"):
            from deskhand.cli.help import command_help, overview

            return _print(command_help(line.command) if line.command else overview(line.word), 0)
        data = perform(Caller(line.options, os.environ), line.command, line.args)
        if data is None:
            # It was a server, which has said all that it had to.
            return 0
        return _print(
            data if isinstance(data, str) else render(success(line.command.word, data)), 0
        )
    except DeskhandError as error:
        code = 2 if isinstance(error, UsageError) else 1
        if _is_for_a_person(line, argv):
            from deskhand.cli.terminal import explain

            explain(error)
            return code
        report = render(failure(line.word or "unknown", error))
        if (line.command.name if line.command else line.word) == "mcp":
            # A client takes all of stdout for the protocol, and shows stderr in its log.
            print(report, file=sys.stderr)
            return code
        return _print(report, code)
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        if line.options.get("verbose"):
            print(f"deskhand: {line.word} took {clock.elapsed_ms} ms", file=sys.stderr)


def perform(caller: Caller, spec: Spec, given: Mapping[str, object]) -> object:
    if spec.runs_in != "cli":
        return run(caller, spec, given)
    # Another front end, which dispatch lies below and cannot call.
    return call_handler("deskhand.mcp", caller, validate(spec.type, given))


def _is_for_a_person(line: CommandLine, argv: Sequence[str] | None) -> bool:
    # By its words, since a mistake may have ended the parsing before --json.
    names_a_form = "--json" in (sys.argv if argv is None else argv) or "format" in line.args
    return (
        bool(line.command and issubclass(line.command.type, Reported))
        and os.isatty(1)
        and not names_a_form
    )


def _print(text: str, exit_code: int) -> int:
    return print_line(text.encode(errors="backslashreplace"), exit_code)
