"""The page's colours, as Chromium shows them to people with each kind of colour blindness."""

import io
import itertools
import math

import pytest
from PIL import Image

from harness.browser import chromium, watched_page

pytestmark = pytest.mark.slow

VISIONS = ["none", "protanopia", "deuteranopia", "tritanopia"]
LEAST_DISTANCE = 13  # in CIELAB, where about 2 can just be seen
SIDE_PX = 8

PALETTES = """() => ({
    kinds: [...Object.keys(TONE_NAMES), "root"].map(colour),
    changes: ["faster", "slower"].map(colour),
    heat: ["gap", ...HEAT_BANDS.keys()].map((band) => colour(`heat-${band}`)),
    ramp: [colour("ground"), ...[0, 0.5, 1].map(ramp)],
})"""

PAINT = """([colours, side]) => fill(document.body, colours.map((background) =>
    h("div", { style: { background, width: `${side}px`, height: `${side}px` } })))"""


def lab(pixel):
    """CIELAB of an sRGB colour."""
    linear = [c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in pixel]
    rows = [(0.4339, 0.3762, 0.1899), (0.2126, 0.7152, 0.0722), (0.0177, 0.1095, 0.8728)]
    xyz = [sum(weight * c for weight, c in zip(row, linear, strict=True)) for row in rows]
    x, y, z = (v ** (1 / 3) if v > 0.008856 else 7.787 * v + 16 / 116 for v in xyz)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)


def seen(page, palettes):
    """Each colour as it is on the screen."""
    colours = list(itertools.chain(*palettes.values()))
    page.evaluate(PAINT, [colours, SIDE_PX])
    clip = {"x": 0, "y": 0, "width": SIDE_PX, "height": SIDE_PX * len(colours)}
    image = Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")
    pixels = (
        image.getpixel((SIDE_PX // 2, SIDE_PX * i + SIDE_PX // 2)) for i in range(len(colours))
    )
    return {
        name: lab([c / 255 for c in pixel]) for name, pixel in zip(colours, pixels, strict=True)
    }


def test_colours_that_mean_different_things_look_different_to_everyone(box):
    (box.work / "a.folded").write_text("main;solve 1\n")
    box.perfctl("html", "a.folded")
    with chromium() as browser, watched_page(browser) as page:
        page.goto((box.work / "report.html").as_uri())
        session, alike = page.context.new_cdp_session(page), []
        for theme, vision in itertools.product(("light", "dark"), VISIONS):
            page.evaluate("(theme) => setTheme(theme)", theme)
            session.send("Emulation.setEmulatedVisionDeficiency", {"type": vision})
            palettes = page.evaluate(PALETTES) | {"control": ["#b07030", "#688c30"]}
            looks = seen(page, palettes)
            alike += [
                (name, theme, vision)
                for name, colours in palettes.items()
                for one, other in itertools.combinations(colours, 2)
                if math.dist(looks[one], looks[other]) < LEAST_DISTANCE
            ]
            for scale in (palettes["heat"][1:], palettes["ramp"]):
                lightness = [looks[each][0] for each in scale]
                assert lightness == sorted(lightness, reverse=theme == "light"), (theme, vision)
    assert ("control", "light", "deuteranopia") in alike, "this brown and green should look alike"
    assert [each for each in alike if each[0] != "control"] == []
