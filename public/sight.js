// A drawn chart holds megabytes of pixels, so a long conversation keeps only a few drawn.

const MOST_DRAWN = 12;

/** @typedef {{ draw: () => () => void, erase?: () => void, isNear?: boolean }} Picture */

/** @type {Map<Element, Picture>} In the order in which they were last needed. */
const pictures = new Map();

/** @param {Element} element @param {Picture} picture */
function show(element, picture) {
  picture.erase ??= picture.draw();
  pictures.delete(element);
  pictures.set(element, picture);
}

function eraseOldest() {
  const drawn = [...pictures.values()].filter((picture) => picture.erase);
  for (const picture of drawn.slice(0, -MOST_DRAWN).filter((picture) => !picture.isNear)) {
    picture.erase?.();
    picture.erase = undefined;
  }
}

const sight = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      const picture = pictures.get(target);
      if (picture && (picture.isNear = isIntersecting)) show(target, picture);
    }
    eraseOldest();
  },
  { rootMargin: "50%" },
);

addEventListener("beforeprint", () => [...pictures].forEach((entry) => show(...entry)));
addEventListener("afterprint", eraseOldest);

/**
 * Draws now, and again whenever `element` comes back into sight after being erased.
 * @param {Element} element
 * @param {Picture["draw"]} draw gives what erases it
 * @returns {() => void} removes it for good
 */
export function drawnAtNeed(element, draw) {
  show(element, { draw });
  eraseOldest();
  sight.observe(element);
  return () => {
    sight.unobserve(element);
    pictures.get(element)?.erase?.();
    pictures.delete(element);
  };
}
