"""Retakes the pictures of the page in docs/pictures. The jobs need two idle cores."""

import argparse
import io
import math
import os
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from anomalies.simulation import Plan, Simulator
from inputs import melt
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright
from web_browser import FLAGS
from workbench import HERE, Workbench

EXAMPLES = HERE.parent / "examples"
WIDTH, HEIGHT, TALLEST = 1320, 860, 980
MPIRUN = ("--", "mpirun", "-np", "2")


def record_lammps(bench: Workbench) -> str:
    """A quarter of the box is empty, so one rank waits for the other."""
    gap = ("region gap block 15 INF INF INF INF INF", "delete_atoms region gap")
    (bench.dir / "in.melt").write_text("processors 2 1 1" + melt(20, *gap, "run 600"))
    options = ("-o", "lammps", "--sample", "stacks", "--trace")
    bench.run("perfctl", "run", *options, *MPIRUN, "lmp", "-in", "in.melt", "-log", "none")
    return "lammps"


def record_python(bench: Workbench) -> str:
    shutil.copy(EXAMPLES / "heat.py", bench.dir)
    python = ("/usr/bin/python3", "-m", "perfd", "--lines", "relax")
    bench.run("perfctl", "run", "-o", "python", "--trace", *MPIRUN, *python, "heat.py", 2000)
    return "python"


def record_heat(bench: Workbench) -> str:
    bench.compile(str(EXAMPLES / "heat.c"), "-g", compiler="mpicc", link="perfd")
    bench.run("perfctl", "run", "-o", "heat.run", *MPIRUN, "./heat", 4)
    return "heat.run"


def simulate(bench: Workbench) -> str:
    plan = Plan(ranks=1024, seconds=0, shape=2, seed=3, faults=("node:2:2.5",))
    (bench.dir / "simulated").mkdir()
    bench.run(Simulator(bench).program, "simulated", *plan.arguments())
    return "simulated/traces.otf2"


@dataclass(frozen=True)
class Picture:
    """The view, after a click on the text `click`, and `keys` typed into its chart."""

    name: str
    view: str
    is_dark: bool = False
    click: str = ""
    keys: str = ""


PICTURES: dict[Callable[[Workbench], str], list[Picture]] = {
    record_lammps: [
        Picture("overview", "overview"),
        Picture("tree", "profile", click="PairLJCut::compute"),
    ],
    record_python: [
        Picture("python", "flame", is_dark=True),
        Picture("timeline", "timeline", is_dark=True, keys="+" * 10 + "\n"),
    ],
    record_heat: [Picture("lines", "lines", is_dark=True)],
    simulate: [
        Picture("ranks", "profile", click="forces"),
        Picture("anomalies", "anomalies"),
        Picture("large", "timeline?from=3.7&to=5.1&rank=270&at=4.7"),
    ],
}


def settle(page: Page) -> None:
    page.locator("main:not(:empty):not(:has(.loading, [aria-busy=true]))").wait_for(timeout=120_000)


def with_palette(image: Image.Image) -> Image.Image:
    """Half the size. Pillow alone would merge or tint the backgrounds, so the commonest stay."""
    raw = image.tobytes()
    pixels = [raw[at : at + 3] for at in range(0, len(raw), 3)]
    counts = Counter(pixels)
    spread = bytes(image.quantize(160, Image.Quantize.MAXCOVERAGE).getpalette() or [])
    palette = [colour for colour, _ in counts.most_common(96)]
    palette += [spread[at : at + 3] for at in range(0, len(spread), 3)]
    nearest = {
        colour: min((math.dist(colour, each), index) for index, each in enumerate(palette))[1]
        for colour in counts
    }
    reduced = Image.frombytes("P", image.size, bytes(nearest[pixel] for pixel in pixels))
    reduced.putpalette(b"".join(palette))
    return reduced


def take(browser: Browser, url: str, picture: Picture) -> Image.Image:
    with browser.new_page(
        viewport={"width": WIDTH, "height": HEIGHT},
        color_scheme="dark" if picture.is_dark else "light",
    ) as page:
        page.goto(f"{url}#{picture.view}")
        settle(page)
        if picture.click:
            page.get_by_role("treeitem").get_by_text(picture.click).first.click()
        if picture.keys:
            page.get_by_role("application").press_sequentially(picture.keys)
            page.get_by_role("application").blur()
        page.mouse.move(0, 0)
        settle(page)
        image = Image.open(io.BytesIO(page.locator("body").screenshot())).convert("RGB")
        return with_palette(image.crop((0, 0, image.width, min(image.height, TALLEST))))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/pictures", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HERE.parent / "docs" / "pictures")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    with Workbench(Path(os.environ["PERFD_PREFIX"])) as bench, sync_playwright() as playwright:
        sources = [record(bench) for record in PICTURES]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for source, pictures in zip(sources, PICTURES.values(), strict=True):
            with bench.served(source) as url:
                for picture in pictures:
                    path = folder / f"web-{picture.name}.png"
                    take(browser, url, picture).save(path, optimize=True)
                    print(f"{path}: {path.stat().st_size // 1000} kB")
        browser.close()


if __name__ == "__main__":
    main()
