// Elements are built, never parsed, so a name from a job can only be text.

/** @param {Child[]} children @returns {(Node | string)[]} */
function nodesOf(children) {
    return children.flatMap((child) =>
        Array.isArray(child)
            ? nodesOf(child)
            : !child
              ? []
              : [typeof child === "string" ? printable(child) : child],
    );
}

/**
 * @param {string} spec a tag and its classes, as "span.figure"
 * @param {Record<string, any>} attributes also listeners as "onclick", and "style" as an object
 * @param {Child[]} children
 */
function h(spec, attributes = {}, ...children) {
    const [tag, ...classes] = spec.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes.filter(Boolean));
    for (const [name, value] of Object.entries(attributes)) {
        if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
        else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        else if (value != null) element.setAttribute(name, printable(String(value)));
    }
    for (const node of nodesOf(children)) element.append(node);
    return element;
}

/**
 * Leaves elements alone that are there already. Focus and scrolling carry over to the new elements
 * with the same "data-key".
 * @param {Element} parent @param {Child[]} children
 */
function fill(parent, ...children) {
    const nodes = nodesOf(children);
    if (
        nodes.length === parent.childNodes.length &&
        nodes.every((node, i) => node === parent.childNodes[i])
    )
        return;
    const keyed = () =>
        [...parent.querySelectorAll("[data-key]")].map((each) => /** @type {HTMLElement} */ (each));
    const active = document.activeElement;
    const focused = parent.contains(active) ? active?.getAttribute("data-key") : null;
    const scrolled = new Map(
        keyed()
            .filter((each) => !each.matches("a, button, input")) // to ask would force a layout
            .map((each) => [each.dataset.key, [each.scrollLeft, each.scrollTop]]),
    );
    parent.replaceChildren(...nodes);
    for (const each of keyed()) {
        const [left, top] = scrolled.get(each.dataset.key) ?? [];
        if (left || top) each.scrollTo(left, top);
        if (each.dataset.key === focused) each.focus({ preventScroll: true });
    }
}

/**
 * Spares the browser a layout and a repaint if nothing would look different. The old elements then
 * stay, so their listeners must do the same as the new ones'.
 * @param {Element} parent @param {Child[]} children
 */
function fillIfChanged(parent, ...children) {
    const nodes = nodesOf(children),
        old = parent.childNodes;
    if (
        nodes.length !== old.length ||
        nodes.some((node, i) => typeof node === "string" || !node.isEqualNode(old[i]))
    )
        fill(parent, nodes);
}

/**
 * A listener that does what `actions` has for the key.
 * @param {Record<string, () => unknown>} actions
 */
function onKeys(actions) {
    return (/** @type {KeyboardEvent} */ event) => {
        if (event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, event.key))
            return;
        event.preventDefault();
        event.stopPropagation();
        actions[event.key]();
    };
}

/**
 * What is to be done once the new elements are laid out.
 * @type {(() => void)[]}
 */
const afterLayout = [];

const tip = h("div.tip", { hidden: "" });

/**
 * No lines hide it.
 * @param {MouseEvent} event
 * @param {string[]} lines
 */
function showTip(event, lines) {
    tip.hidden = !lines.length;
    fill(
        tip,
        lines.map((line) => h("div", {}, line)),
    );
    tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${clamp(event.clientY + 16, 0, innerHeight - tip.offsetHeight - 8)}px`;
}

const isDark = () => document.documentElement.dataset.theme === "dark";

/** The shell listens, and has drawn the page when this returns. */
const draw = () => void dispatchEvent(new Event("draw"));

/** For news, which must not take an element from under a click, nor undo a selection. */
const drawSoon = () => void dispatchEvent(new Event("news"));
