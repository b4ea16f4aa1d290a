// How much longer each feature takes on ten times the input, on the page and in the terminal.

import { rounded } from "../stage.js";
import { writeInputs } from "./inputs.js";
import { timePage } from "./page.js";
import { timeProgram } from "./terminal.js";

const USUAL_ROWS = 100_000;

/** @param {string} folder */
export async function measureGrowth(folder) {
  const sizes = [USUAL_ROWS, 10 * USUAL_ROWS];
  for (const rows of sizes) await writeInputs(`${folder}/${rows}`, rows);
  /** @param {(folder: string) => Record<string, number> | Promise<Record<string, number>>} time */
  const compare = async (time) => {
    const [usual, large] = [await time(`${folder}/${sizes[0]}`), await time(`${folder}/${sizes[1]}`)];
    return Object.fromEntries(Object.keys(usual).map((name) => [name, { usual_ms: rounded(usual[name]), large_ms: rounded(large[name]), times: rounded(large[name] / usual[name], 1) }]));
  };
  const [program, page] = [await compare(timeProgram), await compare(timePage)];
  return { growth: { program, page }, worst_growth: Math.max(...[program, page].flatMap(Object.values).map((it) => it.times)) };
}
