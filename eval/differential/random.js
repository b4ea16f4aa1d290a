// Seeded choices.

import { createHash } from "node:crypto";

export class Random {
  /** @param {string | number} seed */
  constructor(seed) {
    this.state = 1 + (createHash("sha256").update(String(seed)).digest().readUInt32LE() % 2_147_483_646);
  }

  /** @param {number} count */
  below(count) {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state % count;
  }

  /** @template T @param {T[]} items */
  pick(items) {
    return items[this.below(items.length)];
  }

  /** @template T @param {number} least @param {number} most @param {(at: number) => T} make */
  several(least, most, make) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, at) => make(at));
  }
}
