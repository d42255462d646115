"""Inputs of hpcc and Elk, made from the examples that come with them."""

from pathlib import Path

HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
ELK_EXAMPLE = Path("/usr/share/doc/elk-lapw/examples/basic/Al/elk.in")


def hpcc_input(order: int, ranks: int) -> str:
    lines = HPCC_EXAMPLE.read_text(encoding="utf-8").splitlines()
    lines[5], lines[10], lines[11] = f"{order} Ns", "1 Ps", f"{ranks} Qs"
    return "\n".join([*lines, ""])


def elk_input() -> str:
    return ELK_EXAMPLE.read_text(encoding="utf-8").replace("../../../", "/usr/share/elk-lapw/")
