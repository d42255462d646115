"""perfctl under caps on memory and CPU time, which unlike a timeout hold on a loaded machine."""

MEMORY_BYTES = 256 << 20
CPU_S = 5


def caps(box):
    """The start of a command line. ASan maps terabytes and is slow, so it has no cap on memory."""
    if box.sanitized:
        return ["prlimit", f"--cpu={4 * CPU_S}"]
    return ["prlimit", f"--cpu={CPU_S}", f"--data={MEMORY_BYTES}"]


def capped(box, *arguments, **options):
    return box.run(*caps(box), "perfctl", *arguments, **options)


def refusal(box, *arguments, **options):
    result = capped(box, *arguments, check=False, **options)
    assert result.returncode in (1, 2, 125), result.stderr
    return result.stderr
