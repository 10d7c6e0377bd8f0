"""python -m benchmarks.soak [COMMANDS [SEED]]"""

import json
import statistics
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise

from benchmarks.figures import Figure, report
from benchmarks.soak.chaos import APPS, Chaos
from benchmarks.soak.clients import TIMEOUT_MS, Client
from benchmarks.soak.verdict import faults
from tests.harness import new_user

CLIENTS = 8
_BETWEEN_BLOWS_SECONDS = 1.5
_IDLE_SECONDS = 10


def storm(user, chaos, total, seed):
    """The calls, and after each blow the calls so far and the engine's MB."""
    calls, samples, has_pictured = [], [], False

    def work(number):
        client = Client(user, APPS, f"{seed} {number}")
        while len(calls) < total:
            calls.append(client.step())

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(work, number) for number in range(CLIENTS)]
        try:
            while wait(clients, _BETWEEN_BLOWS_SECONDS).not_done:
                megabytes = chaos.engine().memory_info().rss / 1e6
                samples.append((len(calls), megabytes))
                # An engine that is killed all the time would show no leak.
                is_spared = len(calls) > total / 2
                if is_spared and not has_pictured:
                    # Some rare refusal would load Pillow later on, whose 7 MB are no leak.
                    picture = (user.folder / "corner.png", "--region", "0,0,8,8")
                    has_pictured = user.call("screenshot", *picture)["ok"]
                chaos.strike(spare_the_engine=is_spared)
        finally:
            total = 0
    for client in clients:
        client.result()
    return calls, samples


def idle_cpu_ms(engine):
    before = sum(engine.cpu_times()[:2])
    time.sleep(_IDLE_SECONDS)
    return 1000 * (sum(engine.cpu_times()[:2]) - before)


def figures(total=20_000, seed=0):
    with new_user(desktop=True) as user:
        log, state = user.folder / "apps.log", user.home / ".deskhand"
        chaos = Chaos(user, log, seed)
        calls, samples = storm(user, chaos, total, seed)
        idle = idle_cpu_ms(chaos.engine())
        events = [json.loads(line) for line in log.read_text().splitlines()]
        snapshots = len(list((state / "snapshots").iterdir()))
        stored = sum(path.stat().st_size for path in state.rglob("*") if path.is_file()) / 1e6
        user.ok("journal", "--verify")
    print(dict(chaos.dealt), dict(Counter(call.outcome for call in calls)), file=sys.stderr)
    landed = sum(event[-1] != "" for event in events)
    yield Figure(
        "actions that reached an app", landed, f"in {len(calls):,} commands", least=total // 10
    )
    for name, found in faults(calls, events).items():
        yield Figure(name, len(found), str(found[:3] or ""), most=0)
    late = sorted((call for call in calls if call.ms > TIMEOUT_MS), key=lambda call: -call.ms)
    over = late[0].ms - TIMEOUT_MS if late else 0
    yield Figure("most ms past a deadline", over, str(late[:5]) if over > 1000 else "", most=1000)
    yield Figure("the engine's peak MB", max(size for _, size in samples), "", most=150)
    third, last = (
        statistics.median(size for at, size in samples if low <= at / total < low + 0.15)
        for low in (0.6, 0.85)
    )
    spared = (each for each in samples if each[0] > total * 0.6)
    step, at = max((now - was, at) for (_, was), (at, now) in pairwise(spared))
    detail = f"its largest step was {step:.1f} MB, after {at:,} commands"
    yield Figure("its MB at the end, to those a quarter earlier", last / third, detail, most=1.05)
    yield Figure(f"its CPU ms in {_IDLE_SECONDS} idle seconds", idle, "", most=0)
    yield Figure("snapshots on disk", snapshots, f"{stored:.0f} MB with the journal", most=128)


sys.exit(report(figures(*map(int, sys.argv[1:]))))
