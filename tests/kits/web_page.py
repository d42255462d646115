"""Finding one's way in the page of perfctl web."""

from playwright.sync_api import expect

from harness import wait_for


def card(page, title):
    return page.get_by_role("region", name=title, exact=True)


def view(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()
    expect(page.locator("nav [aria-current]")).to_have_text(title)
    expect(page.locator(".loading")).to_have_count(0)


def visit_all(page):
    titles = page.locator("nav a").all_inner_texts()
    for title in titles:
        view(page, title)
    return titles


def path(page, name):
    return page.get_by_role("treeitem").filter(has=page.get_by_text(name, exact=True))


def click_plot(canvas, x, y):
    """At fractions of the plot, which lies inside the room for the axes."""
    size = wait_for(canvas.bounding_box, "a canvas that no update is replacing")
    width, height = size["width"] - 92, size["height"] - 34
    canvas.click(position={"x": 72 + x * width, "y": 8 + y * height})
