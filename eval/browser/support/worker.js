// Speaks to the page's own worker, past the page.

/** Runs in the page, before it starts. */
function tap() {
  globalThis.Worker = class extends Worker {
    constructor(url) {
      super(url);
      const next = (isWanted) =>
        new Promise((resolve) => {
          const hear = ({ data }) => {
            const event = typeof data === "string" ? JSON.parse(data) : {};
            if (!isWanted(event)) return;
            this.removeEventListener("message", hear);
            resolve(event);
          };
          this.addEventListener("message", hear);
        });
      const send = async (request, ...files) => {
        this.postMessage([JSON.stringify({ id: 0, request }), ...files]);
        const { Done, Panicked } = await next((event) => event.Done?.id === 0 || event.Panicked);
        return Done?.outcome ?? { Err: { kind: "crashed", message: Panicked.message } };
      };
      next((event) => event === "Ready").then(() => Object.assign(globalThis, { send, readyAt: performance.now() }));
    }
  };
}

/** Opens the site, and leaves `send(request, ...files)` and `readyAt` on the page's `globalThis`. */
export async function openTapped(page, site) {
  await page.addInitScript(tap);
  await page.goto(site);
  // The page's policy forbids the `eval` that `waitForFunction` uses.
  while (!(await page.evaluate(() => "send" in globalThis))) await page.waitForTimeout(50);
}
