"""Inputs of LAMMPS, hpcc and Elk. The last two are made from their own examples."""

from pathlib import Path

HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
ELK_EXAMPLE = Path("/usr/share/doc/elk-lapw/examples/basic/Al/elk.in")


def hpcc_input(order: int, ranks: int) -> str:
    lines = HPCC_EXAMPLE.read_text(encoding="utf-8").splitlines()
    lines[5], lines[10], lines[11] = f"{order} Ns", "1 Ps", f"{ranks} Qs"
    return "\n".join([*lines, ""])


def elk_input(k_points: int) -> str:
    """With a grid of `k_points` a side."""
    text = ELK_EXAMPLE.read_text(encoding="utf-8").replace("../../../", "/usr/share/elk-lapw/")
    return text.replace("ngridk\n  4  4  4", "ngridk\n" + 3 * f"  {k_points}")


def melt(cells: int, *commands: str) -> str:
    """A Lennard-Jones melt in a cube of `cells` cells a side, and the commands that run it."""
    return f"""
lattice fcc 0.8442
region cube block 0 {cells} 0 {cells} 0 {cells}
create_box 1 cube
create_atoms 1 box
mass 1 1
velocity all create 1.5 4711
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neigh_modify delay 0 every 20 check no
fix move all nve
""" + "".join(f"{command}\n" for command in commands)
