import { chromium } from "playwright-core";

/** Headless, and with the browser's own traffic to the internet switched off. */
const OPTIONS = {
  executablePath: process.env.ASKTAB_CHROMIUM,
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
};

export function launch() {
  return chromium.launch(OPTIONS);
}

/** A browser whose storage is on disk, in `folder`. @param {string} folder */
export function launchWithProfile(folder) {
  return chromium.launchPersistentContext(folder, { ...OPTIONS, locale: "en-US" });
}
