"""What psutil tells of processes where there is no /proc. Another user's keep it to themselves."""

# psutil is imported when needed: every CLI call loads this module, and few ask anything of it.


def pids() -> list[int]:
    import psutil

    return psutil.pids()


def command_line(pid: int) -> list[str]:
    import psutil

    try:
        return psutil.Process(pid).cmdline() or [""]
    except (psutil.Error, OSError):
        return [""]


def environment(pid: int) -> list[str]:
    import psutil

    try:
        return [f"{name}={value}" for name, value in psutil.Process(pid).environ().items()]
    except (psutil.Error, OSError):
        return []
