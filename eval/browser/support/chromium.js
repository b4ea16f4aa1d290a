import { chromium } from "playwright-core";

/** Headless, and with the browser's own traffic to the internet switched off. */
export function launch() {
  return chromium.launch({
    executablePath: process.env.ASKTAB_CHROMIUM,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
  });
}
