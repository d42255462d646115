"""The simulator of bench/anomalies, which writes a run of any size as OTF2."""

from harness import PROJECT

FOLDER = PROJECT / "bench" / "anomalies"


def build_simulator(box):
    """As ./simulator."""
    names = ("simulator", "program", "machine", "faults", "archive")
    flags = box.run("pkg-config", "--cflags", "--libs", "otf2", "glib-2.0").stdout.split()
    box.run("cc", *(FOLDER / f"{name}.c" for name in names), *flags, "-lm", "-o", "simulator")
